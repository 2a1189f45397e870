"""Pieces of LLVM's generic vector code, for intrinsics that multiply 16-bit numbers. Any processor runs them."""

from typing import Any

from llvmlite import ir


def vector(bits: int, lanes: int) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes)


def add_pairs(builder: Any, first: Any, second: Any, count: int) -> Any:
    """The first `count` sums of neighbouring lanes, for two vectors laid end to end."""
    even, odd = (builder.shuffle_vector(first, second, vector(32, count)([*range(k, 2 * count, 2)])) for k in (0, 1))
    return builder.add(even, odd)


def accumulate(builder: Any, total: Any, first: Any, second: Any) -> None:
    """Multiply 16-bit lanes, and add each neighbouring two products to a 32-bit lane of the total."""
    lanes = first.type.count
    products = builder.mul(*(builder.sext(codes, vector(32, lanes)) for codes in (first, second)))
    builder.store(builder.add(builder.load(total), add_pairs(builder, products, products, lanes // 2)), total)


def address(builder: Any, pointer: Any, kind: Any, offset: Any) -> Any:
    """The address of the offset-th value of this kind. The kind is spelt out, since LLVM's pointers have none."""
    return builder.gep(builder.bitcast(pointer, kind.as_pointer()), [offset], source_etype=kind)


def load(builder: Any, pointer: Any, kind: Any, offset: Any) -> Any:
    return builder.load(address(builder, pointer, kind, offset), align=1, typ=kind)
