# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""libkws and LiteRT in one process. Each contender is a function that does a batch of work."""

import ctypes
from ctypes import c_bool, c_char_p, c_size_t, c_uint64, c_void_p

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter

WINDOW, STEP, MAX_CLASSES = 16000, 1600, 256

EVENT_CALLBACK = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)
IGNORE_EVENT = EVENT_CALLBACK(lambda event, userdata: None)
SIGNATURES = {
    "kws_model_open": (c_void_p, c_char_p, c_void_p),
    "kws_model_get_frontend": (c_char_p, c_void_p),
    "kws_frontend_new": (c_void_p, c_char_p, c_void_p),
    "kws_frontend_get_size": (c_size_t, c_void_p),
    "kws_frontend_compute": (None, c_void_p, c_void_p, c_uint64, c_void_p),
    "kws_network_new": (c_void_p, c_void_p, c_void_p),
    "kws_network_run": (ctypes.c_uint, c_void_p, c_char_p, c_char_p),
    "kws_detector_new": (c_void_p, c_void_p, c_void_p, EVENT_CALLBACK, c_void_p, c_void_p),
    "kws_detector_add_model": (ctypes.c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "kws_detector_set_skip": (None, c_void_p, c_bool),
    "kws_detector_feed": (None, c_void_p, c_void_p, c_size_t),
}


class Error(ctypes.Structure):
    _fields_ = [("code", ctypes.c_int), ("message", ctypes.c_char * 1020)]


class Model:
    """A model in libkws. The cost of calling into C is left in its times."""

    def __init__(self, library, path):
        self.kws = ctypes.CDLL(str(library))
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(self.kws, name)
            function.restype, function.argtypes = result, arguments
        self.model = self._make(self.kws.kws_model_open, bytes(path))

    def _make(self, constructor, *arguments):
        error = Error()
        made = constructor(*arguments, ctypes.byref(error))
        if not made:
            raise SystemExit(error.message.decode())
        return made

    def features(self, samples):
        """The model's input for each window of the samples."""
        name = self.kws.kws_model_get_frontend(self.model)
        frontend = self._make(self.kws.kws_frontend_new, name)
        starts = range(0, len(samples) - WINDOW, STEP)
        records = np.empty((len(starts), self.kws.kws_frontend_get_size(frontend)), np.int8)
        for start, record in zip(starts, records, strict=True):
            window = samples[start:].ctypes.data
            self.kws.kws_frontend_compute(frontend, window, STEP, record.ctypes.data)
        return records

    def network(self, records):
        """Returns a contender whose result is each record's winner."""
        network = self._make(self.kws.kws_network_new, self.model)
        run, scores = self.kws.kws_network_run, ctypes.create_string_buffer(MAX_CLASSES)
        inputs = [record.tobytes() for record in records]
        return lambda: [run(network, features, scores) for features in inputs]

    def steps(self, samples, count, further=()):
        """Returns a contender that streams the next `count` steps, with nothing skipped."""
        detector = self._make(self.kws.kws_detector_new, self.model, None, IGNORE_EVENT, None)
        for other in further:
            error = Error()
            if self.kws.kws_detector_add_model(detector, other.model, None, ctypes.byref(error)):
                raise SystemExit(error.message.decode())
        self.kws.kws_detector_set_skip(detector, False)
        self.kws.kws_detector_feed(detector, samples.ctypes.data, WINDOW)
        batches = iter(samples.reshape(-1, count * STEP))
        return lambda: self.kws.kws_detector_feed(detector, next(batches).ctypes.data, count * STEP)


def without_operators(content):
    """The same model, but its output is its input: running it costs only the binding."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.operators, graph.outputs, model.signatureDefs = [], graph.inputs, None
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


class LiteRT:
    def __init__(self, content, records, shape=None):
        """`shape` is for an input that the file leaves open."""
        self.interpreter = Interpreter(model_content=content, num_threads=1)
        if shape:
            self.interpreter.resize_tensor_input(
                self.interpreter.get_input_details()[0]["index"], shape
            )
        self.interpreter.allocate_tensors()
        (details,) = self.interpreter.get_input_details()
        self.index = details["index"]
        self.inputs = [record.reshape(details["shape"]) for record in records]

    def uses_delegate(self):
        return any(op["op_name"] == "DELEGATE" for op in self.interpreter._get_ops_details())

    def __call__(self):
        for features in self.inputs:
            self.interpreter.set_tensor(self.index, features)
            self.interpreter.invoke()

    def winners(self):
        (output,) = self.interpreter.get_output_details()
        for features in self.inputs:
            self.interpreter.set_tensor(self.index, features)
            self.interpreter.invoke()
            yield self.interpreter.get_tensor(output["index"]).argmax()
