"""Fine-tunes all-MiniLM-L6-v2 on what prepare.py wrote, calibrates it, and exports it as int8 ONNX.

It runs in an environment of its own, with PyTorch, and imports nothing from Relay.
"""

import argparse
import json
import math
import pickle
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel

BASE = "sentence-transformers/all-MiniLM-L6-v2"
REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
WIDTH, ATTENTION_HEADS = 384, 12
PIECES_IN_A_BATCH = 768
WARM_UP_STEPS = 60
# With these instructions bfloat16 is three times as quick. Without them it is far slower.
HAS_BFLOAT16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
LOSS_WEIGHTS = {
    "role": 1.5, "kind": 0.8, "start": 2.5, "question_kind": 0.2, "unsupported": 0.1, "intent": 0.4
}  # fmt: skip

Row = dict[str, Any]


class Network(nn.Module):
    def __init__(self, features: int, outputs: int) -> None:
        super().__init__()
        self.base = AutoModel.from_pretrained(BASE, revision=REVISION, add_pooling_layer=False)
        # Frozen, a word that training never saw stays near the words that it did.
        self.base.embeddings.requires_grad_(False)
        self.features = nn.Linear(features, WIDTH, bias=False)
        nn.init.normal_(self.features.weight, std=0.012)
        self.head = nn.Linear(WIDTH, outputs)
        self.dropout = nn.Dropout(0.1)
        # One product for query, key and value is quicker than three.
        self.attention = nn.ModuleList(
            _joined(own.query, own.key, own.value)
            for own in (layer.attention.self for layer in self.base.encoder.layer)
        )

    def thinned(self, states: Tensor) -> Tensor:
        """Dropout with one mask for each message. One for each word is slow on a CPU."""
        return states * self.dropout(torch.ones_like(states[:, :1])) if self.training else states

    def forward(self, pieces: Tensor, features: Tensor) -> Tensor:
        """BERT's layers, written out so that the features go in and the export stays plain."""
        table = self.base.embeddings
        places = table.position_embeddings.weight[:128] + table.token_type_embeddings.weight[0]
        states = table.word_embeddings(pieces) + places[: pieces.shape[1]] + self.features(features)
        states = self.dropout(table.LayerNorm(states))
        padding = (pieces == 0)[:, None, None, :] * -1e4
        shape = (len(pieces), -1, 3, ATTENTION_HEADS, WIDTH // ATTENTION_HEADS)
        for layer, attention in zip(self.base.encoder.layer, self.attention, strict=True):
            out = layer.attention.output
            query, key, value = attention(states).view(shape).permute(2, 0, 3, 1, 4).float()
            with torch.autocast("cpu", enabled=False):  # Small products are slower in bfloat16.
                scores = query @ key.transpose(2, 3) / math.sqrt(WIDTH / ATTENTION_HEADS)
                seen = ((scores + padding).softmax(-1) @ value).transpose(1, 2)
            seen = seen.reshape(len(pieces), -1, WIDTH)
            states = out.LayerNorm(states + self.thinned(out.dense(seen)))
            inner = functional.gelu(layer.intermediate.dense(states))
            states = layer.output.LayerNorm(states + self.thinned(layer.output.dense(inner)))
        return self.head(self.dropout(states))


def _joined(*parts: nn.Linear) -> nn.Linear:
    whole = nn.Linear(WIDTH, WIDTH * len(parts))
    whole.weight = nn.Parameter(torch.cat([part.weight for part in parts]))
    whole.bias = nn.Parameter(torch.cat([part.bias for part in parts]))
    return whole


class Batch:
    def __init__(self, rows: list[Row], data: dict[str, Any]) -> None:
        length = max(len(row["pieces"]) for row in rows)
        self.pieces, bits = (
            torch.tensor([row[key] + [0] * (length - len(row[key])) for row in rows])
            for key in ("pieces", "features")
        )
        self.features = (bits[..., None] >> torch.arange(len(data["features"])) & 1).float()
        # For each head: the places that have a label, and which labels are right at each.
        self.targets: dict[str, tuple[Tensor, Tensor]] = {}
        for head, labels in data["heads"].items():
            known = [
                (at * length + place, right)
                for at, row in enumerate(rows)
                for place, right in zip(
                    [0] if head == "intent" else row["firsts"], row["targets"][head], strict=True
                )
                if right
            ]
            if known:
                mask = torch.zeros(len(known), len(labels), dtype=torch.bool)
                at = [at for at, (_, right) in enumerate(known) for _ in right]
                mask[at, [label for _, right in known for label in right]] = True
                self.targets[head] = torch.tensor([place for place, _ in known]), mask

    def scores(self, network: Network, heads: dict[str, list[str]]) -> dict[str, Tensor]:
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            outputs = network(self.pieces, self.features)
        split = outputs.float().flatten(0, 1).split([len(labels) for labels in heads.values()], -1)
        by_head = dict(zip(heads, split, strict=True))
        return {head: by_head[head][places] for head, (places, _) in self.targets.items()}


def batches(rows: list[Row], random: Random) -> Iterator[list[Row]]:
    """Messages of like length go together, so that little is padding."""
    groups: list[list[Row]] = [[]]
    for row in sorted(rows, key=lambda row: len(row["pieces"])):
        if (len(groups[-1]) + 1) * max(len(row["pieces"]), 14) > PIECES_IN_A_BATCH:
            groups.append([])
        groups[-1].append(row)
    random.shuffle(groups)
    yield from groups


def loss_of(scores: Tensor, right: Tensor) -> Tensor:
    """Minus the log of the chance given to the right labels together."""
    return (scores.logsumexp(-1) - scores.masked_fill(~right, -1e4).logsumexp(-1)).mean()


def train(network: Network, data: dict[str, Any], rate: float) -> None:
    """One pass over the messages. The rate holds for a third of it, then falls to 0."""
    # The lower layers move least, and so keep more of the English that they came with.
    stacks = (network.base.encoder.layer, network.attention)
    speeds = {layer: 0.5 + at / 10 for stack in stacks for at, layer in enumerate(stack)}
    speeds |= {network.features: 4, network.head: 10}
    groups = [{"params": part.parameters(), "speed": speed} for part, speed in speeds.items()]
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    steps, mean = list(batches(data["training"], Random(0))), 0.0
    for step, rows in enumerate(steps, 1):
        falling = rate * min(1, 1.5 * (1 - step / len(steps)))
        for group in optimizer.param_groups:
            group["lr"] = group["speed"] * falling * min(1, step / WARM_UP_STEPS)
        batch = Batch(rows, data)
        losses = [
            LOSS_WEIGHTS[head] * loss_of(scores, batch.targets[head][1])
            for head, scores in batch.scores(network, data["heads"]).items()
        ]
        loss = torch.stack(losses).sum()
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
        optimizer.step()
        mean += (loss.item() - mean) / min(step, 50)
        if step % 100 == 0:
            spent = time.process_time()
            print(f"step {step} of {len(steps)}: loss {mean:.3f}, {spent:.0f} CPU s", flush=True)


@torch.no_grad()
def calibrate(network: Network, data: dict[str, Any]) -> None:
    """Scales each head so that its confidence fits the examples that it was not trained on."""
    held_out = [Batch(rows, data) for rows in batches(data["held_out"], Random(0))]
    scored = [(batch.scores(network, data["heads"]), batch.targets) for batch in held_out]
    start = 0
    for head, labels in data["heads"].items():
        pairs = [(scores[head], targets[head][1]) for scores, targets in scored if head in scores]
        if pairs:
            scores, right = (torch.cat(column) for column in zip(*pairs, strict=True))
            _, heat = min((loss_of(scores / (n / 20), right).item(), n / 20) for n in range(16, 60))
            network.head.weight[start : start + len(labels)] /= heat
            network.head.bias[start : start + len(labels)] /= heat
            share = right.gather(1, scores.argmax(1, keepdim=True)).float().mean()
            print(f"{head}: {share:.1%} right on held-out examples, temperature {heat}")
        start += len(labels)


def export(network: Network, data: dict[str, Any], path: Path) -> None:
    example = (torch.ones(1, 7, dtype=torch.long), torch.zeros(1, 7, len(data["features"])))
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder) / "full.onnx"
        torch.onnx.export(
            network,
            example,
            full,
            dynamo=False,
            input_names=["pieces", "features"],
            dynamic_axes={"pieces": {1: "length"}, "features": {1: "length"}},
        )
        # The narrower range keeps processors without VNNI from overflowing.
        quantize_dynamic(
            full, path, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
        )
    model = onnx.load(path)
    onnx.helper.set_model_props(
        model, {key: json.dumps(data[key]) for key in ("features", "heads")}
    )
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--rate", type=float, default=2e-4)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--resume", type=Path, help="the .pt file that an earlier pass saved")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    data = pickle.loads(options.messages.read_bytes())
    network = Network(len(data["features"]), sum(map(len, data["heads"].values())))
    if options.resume:
        network.load_state_dict(torch.load(options.resume))
    train(network, data, options.rate)
    torch.save(network.state_dict(), options.messages.with_suffix(".pt"))
    calibrate(network.eval(), data)
    export(network, data, options.output)


if __name__ == "__main__":
    main()
