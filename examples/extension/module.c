#include <Python.h>

const char *launch_saxpy(int count, float a, const float *x, float *y);

static PyObject *launch(PyObject *self, PyObject *arguments)
{
    (void)self;
    int count;
    float a;
    unsigned long x, y;
    if (!PyArg_ParseTuple(arguments, "ifkk", &count, &a, &x, &y))
        return NULL;
    const char *error = launch_saxpy(count, a, (const float *)x, (float *)y);
    if (error)
        return PyErr_Format(PyExc_RuntimeError, "%s", error);
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {
    {"launch", launch, METH_VARARGS, "launch(count, a, x, y): y += a * x, at device addresses"},
    {0},
};

PyMODINIT_FUNC PyInit_saxpy(void)
{
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "saxpy", .m_methods = methods};
    return PyModule_Create(&module);
}
