"""The review of each book of a run, with cached replies. Imported only if a review is asked for."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from weakref import WeakKeyDictionary

from novel2graph.batch.cache.store import Cache, Codec, compute_key
from novel2graph.corrections.labels import Corrector
from novel2graph.corrections.records import CharacterFix, Corrections, layer_corrections
from novel2graph.corrections.writing import format_toml
from novel2graph.errors import ReviewError
from novel2graph.lookup import normalise_name
from novel2graph.model import Summary
from novel2graph.output.directory import Files
from novel2graph.review.conversion import build_corrections
from novel2graph.review.options import ReviewOptions, Server
from novel2graph.review.prompt import Prompt, build_prompts
from novel2graph.review.reanalysis import pin_reviewed_kinds
from novel2graph.review.reply import Reply, Split, find_replies, parse_changes
from novel2graph.review.tokens import count_words
from novel2graph.review.validation import AcceptedChange, validate_changes
from novel2graph.series.linker import Series

_CAST_FILE_HEADER = """\
# A language model's corrections for novel2graph. Reuse them offline with: --cast THIS-FILE
#
# `passages` are offsets in the book's text. Delete a table to reject it. If you change one,
# delete its `reviewer` line, so that the report does not attribute it to the model.

"""
_REPLY: Codec[Reply] = Codec("results", lambda reply: json.dumps(reply).encode(), json.loads)


class Reviewer:
    """Reviews summaries as `options` say. `user_corrections` are those of `--cast`.

    With `is_spoiler_safe`, every book's names are replaced, since a model may know later volumes.
    """

    def __init__(
        self,
        options: ReviewOptions,
        user_corrections: Corrections,
        is_spoiler_safe: bool,
        cache: Cache,
        on_message: Callable[[str], None],
    ) -> None:
        self.options = options
        self._user_corrections = user_corrections
        self._is_spoiler_safe = is_spoiler_safe
        self._cache = cache
        self._on_message = on_message
        self._pasted_replies = [r for text in options.reply_texts for r in find_replies(text)]
        self._series_reviews: WeakKeyDictionary[Series, list[Corrections]] = WeakKeyDictionary()

    @property
    def is_prompt_only(self) -> bool:
        return not (self.options.server or self.options.reply_texts)

    def render_prompts(self, summary: Summary) -> Files:
        """Return the prompt files of `summary`: ".prompt.txt", then ".prompt-2.txt" and so on."""
        return {
            f".prompt{f'-{number}' * (number > 1)}.txt": prompt.text.encode()
            for number, prompt in enumerate(self._build_prompts(summary), 1)
        }

    def render_files(self, review: Corrections) -> Files:
        """Return the cast file of `review`."""
        return {
            ".review.toml": f"{_CAST_FILE_HEADER}{format_toml(review)}\n".encode(errors="replace")
        }

    def add_volume(self, series: Series, review: Corrections) -> None:
        self._series_reviews.setdefault(series, []).append(review)

    def render_series_file(self, series: Series) -> Files:
        """Return one cast file for the reviewed volumes of `series`, if there are any."""
        reviews = self._series_reviews.get(series)
        return self.render_files(layer_corrections(*reviews)) if reviews else {}

    def review_summary(self, summary: Summary, up_to: str | None) -> Corrections:
        """Return the corrections of `summary`, which ends at `up_to`, or raise ReviewError."""
        prompts = self._build_prompts(summary)
        if self.options.server:
            replies = self._request_replies(self.options.server, prompts, summary.title)
        else:
            replies = [self._find_pasted_reply(prompt, prompts) for prompt in prompts]
        accepted, dropped_counts = list[AcceptedChange](), Counter[str]()
        for prompt, reply in zip(prompts, replies, strict=True):
            result = validate_changes(parse_changes(reply), prompt, summary)
            accepted += result.accepted
            dropped_counts += result.dropped_counts
        kept = [change for change in accepted if not self._moves_user_name(change)]
        dropped_counts += Counter({"against the cast file": len(accepted) - len(kept)})
        reasons = "; ".join(f"{count} {reason}" for reason, count in dropped_counts.most_common())
        self._on_message(
            f"Review of {summary.title}: {len(kept)} accepted, {dropped_counts.total()} dropped"
            + (f" ({reasons})." if reasons else ".")
        )
        # Any change may reflect all of the text read, whichever passages it cites.
        position = up_to.strip() if up_to and summary.up_to else "100%"
        if summary.up_to and summary.up_to.percent:
            position = f"{summary.up_to.percent:g}%"
        return build_corrections(kept, summary, self.options.model, position)

    def complete_review(
        self, review: Corrections, original: Summary, reanalysed: Summary
    ) -> Corrections:
        """Return `review` of `original`, with fixes for the labels that `reanalysed` changes."""
        return pin_reviewed_kinds(review, *map(self._hide_characters, (original, reanalysed)))

    def _build_prompts(self, summary: Summary) -> list[Prompt]:
        if not summary.text:
            raise ReviewError("a stored result has no passages to cite. Give the book itself.")
        visible = self._hide_characters(summary)
        return build_prompts(visible, self.options.max_tokens, self._is_spoiler_safe)

    def _hide_characters(self, summary: Summary) -> Summary:
        # Only `hide` is applied, so that correcting a label needs no new request.
        hidden = tuple(
            CharacterFix(fix.name, fix.merge, fix.aliases, hide=fix.hide, book=fix.book)
            for fix in self._user_corrections.characters
            if fix.hide is not None and not fix.reviewer
        )
        return Corrector(Corrections(hidden)).correct_summary(summary, Series())

    def _request_replies(
        self, server: Server, prompts: Sequence[Prompt], title: str
    ) -> list[Reply]:
        keys = [compute_key("review", server.url, server.model, prompt.text) for prompt in prompts]
        cached = [self._cache.get(key, _REPLY) for key in keys]
        pending = [prompt for prompt, reply in zip(prompts, cached, strict=True) if reply is None]
        if not pending:
            self._on_message(
                f"Using the cached reply of {server.model} for {title}. Nothing is sent."
            )
            return list(filter(None, cached))
        word_count = sum(count_words(prompt.text) for prompt in pending)
        parts = f" in {len(pending)} parts" if len(pending) > 1 else ""
        self._on_message(f"Sending {word_count:,} words about {title} to {server.host}{parts}.")
        from novel2graph.review.client import request_reply  # The client takes 0.5 s to import.

        replies = []
        for prompt, key, reply in zip(prompts, keys, cached, strict=True):
            replies.append(reply or request_reply(server, prompt))
            self._cache.put(key, _REPLY, replies[-1])
        return replies

    def _find_pasted_reply(self, prompt: Prompt, prompts: Sequence[Prompt]) -> Reply:
        """Return the last reply to `prompt`, which is one of the book's `prompts`."""
        for reply in reversed(self._pasted_replies):
            if str(reply.get("id")).strip() == prompt.id:
                return reply
        part = f"part {prompts.index(prompt) + 1} of " if len(prompts) > 1 else ""
        if not self._pasted_replies or any(prompt.id in text for text in self.options.reply_texts):
            raise ReviewError(
                f"--review-reply has no complete JSON reply to {part}its prompt. "
                "Paste the whole answer, or ask the model to repeat it as valid JSON."
            )
        raise ReviewError(
            f"--review-reply answers another prompt, not {part}this book's (id {prompt.id}). "
            "Give the book and the options that `novel2graph review` had."
        )

    def _moves_user_name(self, accepted: AcceptedChange) -> bool:
        """Return whether `accepted` reassigns a name whose bearer the user's cast file states."""
        user_names = {
            normalise_name(name)
            for fix in self._user_corrections.select_identity_fixes().characters
            if not fix.reviewer
            for name in (*fix.names, *fix.other_names)
        }
        change = accepted.change
        return isinstance(change, Split) and not user_names.isdisjoint(
            map(normalise_name, change.names)
        )
