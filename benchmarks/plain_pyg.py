"""Ten seeds of a GCN on Cora for each setting, as a tutorial writes it.

`python plain_pyg.py ROOT WIDTHS DEPTHS DROPOUTS`, with commas inside each list.
"""

import sys
from itertools import product

import torch
from torch.nn.functional import cross_entropy
from torch_geometric.datasets import Planetoid
from torch_geometric.nn.models import GCN

data = Planetoid(sys.argv[1], "Cora")[0]
scores = []
for width, depth, dropout, seed in product(*(x.split(",") for x in sys.argv[2:]), range(42, 52)):
    torch.manual_seed(seed)
    model = GCN(data.num_features, int(width), int(depth), 7, dropout=float(dropout))
    optimizer = torch.optim.Adam(model.parameters(), 0.01, weight_decay=5e-4)
    best, best_epoch, test = 0.0, 0, 0.0
    for epoch in range(500):
        optimizer.zero_grad()
        logits = model.train()(data.x, data.edge_index)
        cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
        optimizer.step()
        with torch.no_grad():
            is_correct = (model.eval()(data.x, data.edge_index).argmax(1) == data.y).float()
        if (val := is_correct[data.val_mask].mean()) > best:
            best, best_epoch, test = val, epoch, is_correct[data.test_mask].mean().item()
        if epoch - best_epoch == 50:
            break
    scores.append(test)
print(sum(scores) / len(scores))
