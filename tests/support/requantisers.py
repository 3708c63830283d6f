"""Runs cases, given as JSON on standard input, on LiteRT's kernels and TOSA's reference model.

It is a script for an environment of its own, since `tosa-tools` pins an old numpy.
"""

import json
import sys
from pathlib import Path

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from tosa_tools import tosa_reference_model, tosa_serializer


def made(kind, **fields):
    record = kind()
    vars(record).update(fields)
    return record


def run_litert(operator, tensors, codes, **options):
    """A tensor is an array, its scales and its zero point. The constants lie between the ends."""
    buffers, described = [schema.BufferT()], []
    for index, (array, scales, zero) in enumerate(tensors):
        is_constant = 0 < index < len(tensors) - 1
        data = np.frombuffer(array.tobytes(), np.uint8) if is_constant else None
        buffers.append(made(schema.BufferT, data=data))
        steps = made(schema.QuantizationParametersT, scale=scales, zeroPoint=[zero] * len(scales))
        kind, shape = getattr(schema.TensorType, array.dtype.name.upper()), list(array.shape)
        described.append(
            made(schema.TensorT, shape=shape, type=kind, buffer=index + 1, quantization=steps)
        )
    last = len(tensors) - 1
    node = made(schema.OperatorT, inputs=list(range(last)), outputs=[last], **options)
    graph = made(schema.SubGraphT, tensors=described, inputs=[0], outputs=[last], operators=[node])
    code = made(schema.OperatorCodeT, builtinCode=operator, deprecatedBuiltinCode=operator)
    model = made(schema.ModelT, version=3, operatorCodes=[code], subgraphs=[graph], buffers=buffers)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    interpreter = Interpreter(
        model_content=bytes(builder.Output()),
        experimental_op_resolver_type=OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    interpreter.set_tensor(0, codes)
    interpreter.invoke()
    return interpreter.get_tensor(last)


def quantize(codes, operand, result):
    """An end is a type, a scale and a zero point."""
    x, y = np.array(codes, operand[0]), np.zeros(len(codes), result[0])
    tensors = [(x, [operand[1]], operand[2]), (y, [result[1]], result[2])]
    return run_litert(schema.BuiltinOperator.QUANTIZE, tensors, x)


def convolution(codes, operand, result, scale, bias, activation):
    """With weights of 1, a channel's accumulator is the code, less its zero point, plus a bias."""
    x, channels = np.array(codes, np.int8).reshape(1, 1, -1, 1), len(scale)
    tensors = [
        (x, [operand[1]], operand[2]),
        (np.ones((channels, 1, 1, 1), np.int8), scale, 0),
        (np.array(bias, np.int32), [operand[1] * each for each in scale], 0),
        (np.zeros((1, 1, len(codes), channels), np.int8), [result[1]], result[2]),
    ]
    fused = getattr(schema.ActivationFunctionType, activation)
    options = made(schema.Conv2DOptionsT, strideW=1, strideH=1, fusedActivationFunction=fused)
    kind = schema.BuiltinOptions.Conv2DOptions
    return run_litert(
        schema.BuiltinOperator.CONV_2D, tensors, x, builtinOptionsType=kind, builtinOptions=options
    )


def tosa(codes, operand, result, multipliers, shifts, rounding):
    graph, x = tosa_serializer.TosaSerializer(), np.array(codes, operand[0])

    def kind(name):
        return getattr(tosa_serializer.DType, name.upper())

    def constant(name, dtype, values):
        graph.addConst([len(values)], kind(dtype), np.array(values, dtype), name)
        return name

    graph.addPlaceholder(x.shape, kind(operand[0]), None, "x")
    graph.addOutput(x.shape, kind(result[0]), "y")
    inputs = [
        "x",
        constant("multipliers", "int32", multipliers),
        constant("shifts", "int8", shifts),
        constant("input_zero", operand[0], [operand[2]]),
        constant("output_zero", result[0], [result[2]]),
    ]
    attribute = tosa_serializer.TosaSerializerAttribute()
    mode = getattr(tosa_serializer.RoundingMode, f"{rounding.upper()}_ROUND")
    attribute.RescaleAttribute(True, mode, True, False, False)
    graph.addOperator(tosa_serializer.Op.RESCALE, inputs, ["y"], attribute)
    (y,), status = tosa_reference_model.run(graph.serialize(), [x])
    assert status == tosa_reference_model.GraphStatus.TOSA_VALID, status
    return y.view(result[0])


if __name__ == "__main__":
    runners = {runner.__name__: runner for runner in (quantize, convolution, tosa)}
    results = [runners[name](**case).ravel().tolist() for name, case in json.load(sys.stdin)]
    Path(sys.argv[1]).write_text(json.dumps(results))
