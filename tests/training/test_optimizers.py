import copy

import torch

from case_hf.training.optimizers import RowAdam


def test_row_adam_takes_the_steps_of_sparse_adam():
    torch.manual_seed(0)
    ours = torch.nn.Embedding(6, 3, sparse=True)
    theirs, start = copy.deepcopy(ours), ours.weight.detach().clone()
    for table, kind in ((ours, RowAdam), (theirs, torch.optim.SparseAdam)):
        optimizer = kind(table.parameters(), lr=0.1)
        for ids in ([0, 1, 1], [2], [1, 4, 0, 4]):
            table(torch.tensor(ids)).square().sum().backward()
            optimizer.step()
            optimizer.zero_grad()

    torch.testing.assert_close(ours.weight, theirs.weight)
    assert (ours.weight != start).any(1).tolist() == [True, True, True, False, True, False]
