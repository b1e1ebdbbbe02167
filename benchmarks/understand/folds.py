"""Cross-validates the classifier on its own examples and lists what it gets wrong.

Tune with this, never with the held-out messages. Run: python -m benchmarks.understand.folds
"""

from collections.abc import Iterator

from threadpoolctl import threadpool_limits

from routing.understand.builtin import Classifier, corpus
from routing.understand.builtin.encoder import shared_encoder
from routing.understand.builtin.training import train
from routing.understand.evaluation.scores import Judged, calibration, calibration_error
from routing.understand.types import ReaderInput

FOLDS = 5


def judged_fold(fold: int) -> Iterator[tuple[str, Judged]]:
    messages, encoder = corpus.messages(), shared_encoder()
    rest = [message for index, message in enumerate(messages) if index % FOLDS != fold]
    classifier = Classifier(encoder, train(encoder, rest))
    for text, label in messages[fold::FOLDS]:
        if label.intent:
            scores = classifier.classify(ReaderInput(text=text, vocabulary=corpus.VOCABULARY))
            yield text, Judged(real=label.intent, read=scores.intent, confidence=scores.confidence)


def main() -> None:
    threadpool_limits(1, "blas")
    judged = []
    for fold in range(FOLDS):
        for text, each in judged_fold(fold):
            judged.append(each)
            if not each.is_right:
                print(f"{each.real:10} read as {each.read:10} {each.confidence:.2f} {text!r}")
    right = sum(each.is_right for each in judged) / len(judged)
    error = calibration_error(calibration(judged))
    print(f"{right:.1%} of {len(judged)} right; calibration error {error:.3f}")


if __name__ == "__main__":
    main()
