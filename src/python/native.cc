// einsum for Python. The other calls go through ctypes, which would cost a small einsum ten times its work.
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <unfray/unfray.h>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

namespace {

struct Release {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Owned = std::unique_ptr<PyObject, Release>;

/// An array, or (shape, values) for a diagonal, or (shape, None) for a delta.
class Borrowed {
 public:
  Borrowed() {}  // NOLINT(modernize-use-equals-default): the arrays need no clearing
  Borrowed(Borrowed const&) = delete;
  ~Borrowed() { PyBuffer_Release(&buffer_); }

  /// Returns false with a Python error set. BufferError says that a copy would do.
  bool describe(PyObject* object, int type, int access, unfray_tensor& tensor) {
    tensor = {UNFRAY_DENSE, type, 0, 0, extents_, strides_, nullptr};
    PyObject* shape = nullptr;
    if (PyTuple_Check(object) && !PyArg_ParseTuple(object, "O!O", &PyTuple_Type, &shape, &object)) return false;
    if (object != Py_None) {
      if (PyObject_GetBuffer(object, &buffer_, access) != 0) return false;
      tensor.data = buffer_.buf;
      tensor.rank = buffer_.ndim;
      bool fits = reinterpret_cast<std::uintptr_t>(buffer_.buf) % buffer_.itemsize == 0;
      for (int axis = 0; axis < buffer_.ndim; ++axis) {
        Py_ssize_t const stride = buffer_.shape[axis] > 1 ? buffer_.strides[axis] : 0;
        fits = fits && stride >= 0 && stride % buffer_.itemsize == 0;
        extents_[axis] = buffer_.shape[axis];
        strides_[axis] = stride / buffer_.itemsize;
      }
      if (!fits) return PyErr_SetString(PyExc_BufferError, "negative strides, or items that are not aligned"), false;
    }
    if (shape == nullptr) return true;
    tensor.kind = object == Py_None ? UNFRAY_DELTA : UNFRAY_DIAGONAL;
    tensor.rank = static_cast<int>(PyTuple_GET_SIZE(shape));
    for (int axis = 0; axis < tensor.rank && axis < UNFRAY_MAX_RANK; ++axis) {
      extents_[axis] = PyLong_AsLongLong(PyTuple_GET_ITEM(shape, axis));
    }
    return PyErr_Occurred() == nullptr;
  }

 private:
  Py_buffer buffer_{};
  std::int64_t extents_[UNFRAY_MAX_RANK];
  std::int64_t strides_[UNFRAY_MAX_RANK];
};

template <class Call>
bool succeeds_without_gil(PyObject* error, Call const& call) {
  PyThreadState* const state = PyEval_SaveThread();
  int const status = call();
  PyEval_RestoreThread(state);
  if (status != UNFRAY_OK) PyErr_Format(error, "%s", unfray_last_error());
  return status == UNFRAY_OK;
}

/// einsum(error, subscripts, operands, tag, empty, dtype, max_workspace_bytes, path) fills empty(shape, dtype).
PyObject* einsum(PyObject* /*module*/, PyObject* arguments) try {
  PyObject *error = nullptr, *operands = nullptr, *empty = nullptr, *dtype = nullptr;
  char const *subscripts = nullptr, *path = nullptr;
  int type = 0;
  long long max_bytes = 0;
  Py_ssize_t path_bytes = 0;
  if (!PyArg_ParseTuple(arguments, "OsO!iOOLy#", &error, &subscripts, &PyList_Type, &operands, &type, &empty, &dtype,
                        &max_bytes, &path, &path_bytes)) {
    return nullptr;
  }
  int const count = static_cast<int>(PyList_GET_SIZE(operands));
  std::vector<Borrowed> borrowed(count + 1);
  std::vector<unfray_tensor> tensors(count + 1);
  for (int number = 0; number < count; ++number) {
    PyObject* const operand = PyList_GET_ITEM(operands, number);
    if (!borrowed[number].describe(operand, type, PyBUF_STRIDES, tensors[number])) return nullptr;
  }

  int rank = 0;
  std::int64_t extents[UNFRAY_MAX_RANK];
  auto const find_shape = [&] { return unfray_einsum_shape(subscripts, count, tensors.data(), &rank, extents); };
  if (!succeeds_without_gil(error, find_shape)) return nullptr;
  Owned const shape(PyTuple_New(rank));
  if (!shape) return nullptr;
  for (int axis = 0; axis < rank; ++axis) {
    PyObject* const extent = PyLong_FromLongLong(extents[axis]);
    if (extent == nullptr) return nullptr;
    PyTuple_SET_ITEM(shape.get(), axis, extent);
  }
  Owned out(PyObject_CallFunctionObjArgs(empty, shape.get(), dtype, nullptr));
  if (!out || !borrowed[count].describe(out.get(), type, PyBUF_STRIDES | PyBUF_WRITABLE, tensors[count]))
    return nullptr;

  unfray_plan_options const options{max_bytes, path_bytes / Py_ssize_t{sizeof(int)},
                                    reinterpret_cast<int const*>(path)};
  auto const contract = [&] {
    return unfray_einsum(subscripts, count, tensors.data(), &tensors[count], nullptr, nullptr, &options);
  };
  return succeeds_without_gil(error, contract) ? out.release() : nullptr;
} catch (std::bad_alloc const&) {
  return PyErr_NoMemory();
}

PyMethodDef methods[] = {{"einsum", einsum, METH_VARARGS, nullptr}, {}};
PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, 0, methods, nullptr, nullptr, nullptr, nullptr};

}  // namespace

PyMODINIT_FUNC PyInit__native() { return PyModuleDef_Init(&definition); }
