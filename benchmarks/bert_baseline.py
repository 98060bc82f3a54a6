"""The cost of the most accurate comparable tools: BERT over every sentence of a book.

python benchmarks/bert_baseline.py BOOK
"""

import sys

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from novel2graph.components.tokenization import tokenize_book
from novel2graph.ml.hub import configure_hub_client
from novel2graph.readers import read_book

MODEL = "dslim/bert-base-NER"
BATCH_SIZE = 32


def main() -> None:
    document = tokenize_book(read_book(sys.argv[1]))
    sentences = sorted(map(document.get_text, document.sentences), key=len)  # Less padding.
    configure_hub_client()
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForTokenClassification.from_pretrained(MODEL).eval()
    tagged_count = 0
    with torch.inference_mode():
        for start in range(0, len(sentences), BATCH_SIZE):
            batch = sentences[start : start + BATCH_SIZE]
            inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
            tagged_count += int(
                (model(**inputs).logits.argmax(-1) * inputs["attention_mask"] > 0).sum()
            )
    print(f"{tagged_count} tokens in names, in {len(sentences)} sentences")


if __name__ == "__main__":
    main()
