import torch

from case_hf.layers.low_precision import Int8Linear, rounded_up


def test_8_bit_products_are_close_and_do_not_depend_on_the_batch():
    torch.manual_seed(0)
    weight, bias, inputs = torch.randn(9000, 32), torch.randn(9000), torch.randn(3, 32)
    inputs[1] *= 1000
    inputs[2] = 0
    linear, expected = Int8Linear(weight, bias), inputs @ weight.T + bias
    assert ((linear(inputs) - expected).norm(dim=1) < 0.02 * expected.norm(dim=1)).all()
    torch.testing.assert_close(linear(inputs[:1]), linear(inputs)[:1])


def test_sizes_are_few_and_waste_little():
    assert all(rows <= rounded_up(rows) <= 1 + 1.125 * rows for rows in range(1, 513))
    assert len(set(map(rounded_up, range(1, 513)))) < 50
