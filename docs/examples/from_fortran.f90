! The interfaces of the calls that this program makes. The others follow from unfray.h in the same way.
module unfray
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int), parameter :: unfray_ok = 0, unfray_ascending = 0, unfray_float32 = 9, unfray_float64 = 10
  integer(c_int), parameter :: unfray_dense = 0, unfray_diagonal = 1, unfray_delta = 2, unfray_combinations = 1

  type, bind(c) :: unfray_tensor
    integer(c_int) :: kind = unfray_dense, type = 0, rank = 0, conjugate = 0
    type(c_ptr) :: extents = c_null_ptr, strides = c_null_ptr, data = c_null_ptr
  end type

  type, bind(c) :: unfray_lists
    integer(c_int64_t) :: count
    type(c_ptr) :: starts, stops
  end type

  interface
    integer(c_int) function unfray_sort(sorter, direction, list_count, offsets, type, count, keys) bind(c)
      import
      type(c_ptr), value :: sorter, offsets, keys
      integer(c_int), value :: direction, type
      integer(c_int64_t), value :: list_count, count
    end function

    integer(c_int) function unfray_tuples_create(tuples, pattern, n, lists) bind(c)
      import
      type(c_ptr), intent(out) :: tuples
      integer(c_int), value :: pattern, n
      type(unfray_lists), intent(in) :: lists(*)
    end function

    integer(c_int) function unfray_tuples_indices(tuples, first, last, indices) bind(c)
      import
      type(c_ptr), value :: tuples
      integer(c_int64_t), value :: first, last
      integer(c_int64_t), intent(out) :: indices(*)
    end function

    subroutine unfray_tuples_destroy(tuples) bind(c)
      import
      type(c_ptr), value :: tuples
    end subroutine

    integer(c_int) function unfray_einsum(subscripts, count, operands, out, alpha, beta, options) bind(c)
      import
      character(kind=c_char), intent(in) :: subscripts(*)
      integer(c_int), value :: count
      type(unfray_tensor), intent(in) :: operands(*), out
      type(c_ptr), value :: alpha, beta, options
    end function

    type(c_ptr) function unfray_last_error() bind(c)
      import
    end function

    integer(c_size_t) function strlen(text) bind(c)
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    character(kind=c_char), pointer :: text(:)
    if (status == unfray_ok) return
    call c_f_pointer(unfray_last_error(), text, [strlen(unfray_last_error())])
    print *, text
    error stop
  end subroutine
end module

program from_fortran
  use unfray
  implicit none
  real(c_float), target :: pt(5) = [31, 8, 54, 12, 40]
  integer(c_int64_t), target :: offsets(4) = [0, 3, 3, 5], square(2) = [2, 2], by_columns(2) = [1, 2]
  real(c_double), target :: matrix(2, 2) = reshape([1, 2, 3, 4], [2, 2]), weights(2) = [10, 100], scaled(2, 2)
  integer(c_int64_t) :: which(2, 4)
  type(c_ptr) :: pairs
  type(unfray_tensor) :: operands(2), out

  call check(unfray_sort(c_null_ptr, unfray_ascending, 3_c_int64_t, c_loc(offsets), unfray_float32, 5_c_int64_t, c_loc(pt)))
  if (any(nint(pt) /= [8, 31, 54, 12, 40])) error stop

  call check(unfray_tuples_create(pairs, unfray_combinations, 2, [unfray_lists(3, c_loc(offsets(1)), c_loc(offsets(2)))]))
  call check(unfray_tuples_indices(pairs, 0_c_int64_t, 4_c_int64_t, which))
  call unfray_tuples_destroy(pairs)
  if (any(which /= reshape([0, 1, 0, 2, 1, 2, 0, 1], [2, 4]))) error stop

  operands(1) = unfray_tensor(unfray_dense, unfray_float64, 2, 0, c_loc(square), c_loc(by_columns), c_loc(matrix))
  operands(2) = unfray_tensor(unfray_diagonal, unfray_float64, 2, 0, c_loc(square), c_null_ptr, c_loc(weights))
  out = unfray_tensor(unfray_dense, unfray_float64, 2, 0, c_loc(square), c_loc(by_columns), c_loc(scaled))
  call check(unfray_einsum("ij,jk->ik"//c_null_char, 2, operands, out, c_null_ptr, c_null_ptr, c_null_ptr))
  if (any(nint(scaled) /= reshape([10, 20, 300, 400], [2, 2]))) error stop
end program
