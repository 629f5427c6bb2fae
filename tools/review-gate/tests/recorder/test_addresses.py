"""Which numbers count as addresses."""

import ctypes
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from _gatewright.memory.addresses import Addresses


def test_the_id_of_any_object_is_an_address_even_once_it_is_gone():
    addresses = Addresses()
    with ThreadPoolExecutor() as pool:
        of_another_thread = pool.submit(lambda: id(bytes(4096))).result()
    many = [object() for _ in range(500_000)]
    numbers = [id(many[0]), id(many[-1]), id(bytes(1 << 24)), id(int), id(ctypes.Array), of_another_thread]
    del many
    assert [addresses.has(number) for number in numbers] == [True] * len(numbers)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists what is mapped.")
def test_a_constant_is_no_address_for_lying_near_the_heap():
    addresses = Addresses()
    assert not addresses.has(id(object()) - (1 << 35))
    assert not addresses.has(2**47 - 1)
