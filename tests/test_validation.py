import psutil
import pytest

from sklearn_synth._validation import check_size


def test_the_size_limit_is_the_memory_of_the_machine():
    memory = psutil.virtual_memory().total
    check_size("X", memory // 800, 100)
    with pytest.raises(ValueError, match=f"machine's memory, {memory // 2**30} GiB"):
        check_size("X", memory // 800 + 1, 100)
