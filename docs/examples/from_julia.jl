# julia from_julia.jl PREFIX/lib/libunfray_c.so
const unfray = ARGS[1]
const DENSE, DELTA, FLOAT32 = 0, 2, 9

struct Tensor
    kind::Cint
    type::Cint
    rank::Cint
    conjugate::Cint
    extents::Ptr{Int64}
    strides::Ptr{Int64}
    data::Ptr{Cvoid}
end

"Traces the first two axes of `a` with a delta, which is never stored and has no type, so the result stays Float32."
function partial_trace(a::Array{Float32,3})
    out = Vector{Float32}(undef, size(a, 3))
    extents, steps = collect(Int64, size(a)), collect(Int64, strides(a))
    GC.@preserve a out extents steps begin
        operands = [Tensor(DENSE, FLOAT32, 3, 0, pointer(extents), pointer(steps), pointer(a)),
                    Tensor(DELTA, 0, 2, 0, pointer(extents), C_NULL, C_NULL)]
        result = Tensor(DENSE, FLOAT32, 1, 0, pointer(extents, 3), C_NULL, pointer(out))
        status = @ccall unfray.unfray_einsum("ijk,ij->k"::Cstring, 2::Cint, operands::Ptr{Tensor}, result::Ref{Tensor},
                                             C_NULL::Ptr{Cvoid}, C_NULL::Ptr{Cvoid}, C_NULL::Ptr{Cvoid})::Cint
    end
    status == 0 || error(unsafe_string(@ccall unfray.unfray_last_error()::Cstring))
    return out
end

a = reshape(Float32.(1:18), 3, 3, 2)
@assert partial_trace(a) == [15, 42]
println(partial_trace(a))
