// python3's main, which can start from an image of the interpreter, and the module _fuelsh for our own Python files.
#define Py_BUILD_CORE
#include <Python.h>
#include <internal/pycore_dict.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_pystate.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

// Calls that Linux does not have; wasi/linux_calls.def lists them.
enum { SYS_start_afresh = 1001, SYS_note_unsupported = 1002 };

extern char** environ;

// Set only in the image: _fuelsh_image.resume.
static PyObject* resume;
// No dictionary of the image had a later one.
static uint64_t image_version;

// note_unsupported(what): lists it in the run's result.
static PyObject* note_unsupported(PyObject* self, PyObject* what) {
  const char* text = PyUnicode_AsUTF8(what);
  return text ? PyLong_FromLong(syscall(SYS_note_unsupported, text)) : NULL;
}

// ignored_signals(): a mask of those that the process ignores, with signal N as bit N - 1.
static PyObject* ignored_signals(PyObject* self, PyObject* unused) {
  unsigned long mask = 0;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN) mask |= 1UL << (number - 1);
  }
  return PyLong_FromUnsignedLong(mask);
}

static wchar_t* wide_or_null(PyObject* text) {
  if (text == Py_None) return NULL;
  wchar_t* wide = PyUnicode_AsWideCharString(text, NULL);
  wchar_t* kept = wide ? _PyMem_RawWcsdup(wide) : NULL;
  PyMem_Free(wide);
  return kept;
}

// set_program(argv[0], command, module, filename): what Py_RunMain is to run.
static PyObject* set_program(PyObject* self, PyObject* arguments) {
  PyObject *first, *command, *module, *filename;
  if (!PyArg_ParseTuple(arguments, "UOOO", &first, &command, &module, &filename)) return NULL;
  PyConfig* config = &_PyInterpreterState_GET()->config;
  config->argv.items[0] = wide_or_null(first);
  config->run_command = wide_or_null(command);
  config->run_module = wide_or_null(module);
  config->run_filename = wide_or_null(filename);
  if (PyErr_Occurred()) return NULL;
  Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"note_unsupported", note_unsupported, METH_O, NULL},
    {"ignored_signals", ignored_signals, METH_NOARGS, NULL},
    {"set_program", set_program, METH_VARARGS, NULL},
    {NULL},
};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_fuelsh", NULL, 0, methods};

static PyObject* make_module(void) { return PyModuleDef_Init(&definition); }

void* dlopen(const char* path, int flags) {
  char what[200];
  const char* slash = path ? strrchr(path, '/') : NULL;
  snprintf(what, sizeof what, "the C extension %s", slash ? slash + 1 : "");
  syscall(SYS_note_unsupported, what);
  return NULL;
}

void* dlsym(void* library, const char* name) { return NULL; }

char* dlerror(void) { return "C extensions are not supported by fuelsh"; }

// The link puts these in place of the last steps of Python's end, which only free memory that is about to go anyway.
void __wrap__Py_Deepfreeze_Fini(void) {}
void __wrap__PyExc_Fini(PyInterpreterState* interpreter) {}
void __wrap__PyTypes_FiniTypes(PyInterpreterState* interpreter) {}
void __wrap__PyTypes_Fini(PyInterpreterState* interpreter) {}
void __wrap__PyUnicode_ClearInterned(PyInterpreterState* interpreter) {}
void __wrap__PyUnicode_Fini(PyInterpreterState* interpreter) {}
void __wrap__PyStaticType_Dealloc(PyTypeObject* type) {}
void __wrap__PyStructSequence_FiniType(PyTypeObject* type) {}

// Of a value from the image: whether dropping it could finalise something that a program has put in it.
static int may_hold_objects(PyObject* value) {
  if (PyFunction_Check(value)) return ((PyFunctionObject*)value)->func_dict != NULL;
  return !PyCFunction_Check(value) && !PyType_Check(value) && !PyModule_Check(value) && !PyLong_CheckExact(value) &&
         !PyUnicode_CheckExact(value) && value != Py_None;
}

void __real__PyModule_Clear(PyObject* module);

// Python ends by emptying each module, which for one that is as the image left it would mostly copy shared pages.
void __wrap__PyModule_Clear(PyObject* module) {
  PyObject *members = PyModule_GetDict(module), *name, *value;
  if (!members || ((PyDictObject*)members)->ma_version_tag > image_version) return __real__PyModule_Clear(module);
  for (Py_ssize_t at = 0; PyDict_Next(members, &at, &name, &value);) {
    if (!may_hold_objects(value) || value == _PyInterpreterState_GET()->builtins) continue;
    if (PyDict_SetItem(members, name, Py_None) != 0) PyErr_WriteUnraisable(NULL);
  }
}

static PyObject* list_of(char** strings) {
  PyObject* list = PyList_New(0);
  for (; list && *strings; ++strings) {
    PyObject* item = PyBytes_FromString(*strings);
    if (!item || PyList_Append(list, item) < 0) Py_FatalError("no memory for the arguments");
    Py_DECREF(item);
  }
  return list;
}

// Starts the interpreter as far as is the same for every run, and writes all of memory to standard output.
static int write_image(void) {
  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  PyStatus status = PyConfig_SetBytesArgv(&config, 1, (char*[]){"python3"});
  if (!PyStatus_Exception(status)) status = Py_InitializeFromConfig(&config);
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
  PyObject* module = PyImport_ImportModule("_fuelsh_image");
  resume = module ? PyObject_CallMethod(module, "prepare", NULL) : NULL;
  if (!resume) {
    PyErr_Print();
    return 1;
  }
  Py_DECREF(module);
  image_version = _pydict_global_version;
  long size = (long)__builtin_wasm_memory_size(0) << 16;
  _exit(syscall(SYS_write, 1L, 0L, size) != size);
}

int main(int argc, char** argv) {
  if (resume) {
    PyObject* resumed = PyObject_CallFunction(resume, "NN", list_of(argv), list_of(environ));
    if (resumed == Py_False) syscall(SYS_start_afresh);
    if (resumed) return Py_RunMain();
    PyErr_Print();
    return 1;
  }
  PyImport_AppendInittab("_fuelsh", make_module);
  if (argc == 2 && strcmp(argv[1], "--write-fuelsh-image") == 0) return write_image();
  return Py_BytesMain(argc, argv);
}
