"""The passage model's recipe: fine-tune a large teacher, then distil it into a small student."""
