"""Speech that keeps its meaning, with a cap that holds about as much of it in every script.

Signs, emoji and the marks and joiners that a script is spelled with all stay. What goes is whatever cannot be seen,
and whatever could pass for the layout of a prompt: speech is one line, holds nothing like a double quote, and does
not begin as a heading or an item of a list does.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

CHARACTERS_PER_WORD = 10
"""Bounds speech that has few spaces, such as one endless word."""

_WORD = 60
"""Sizes are in sixtieths of a word, so that their sums are exact."""
_SIZES = (
    (regex.compile(r"[\x00-\u07ff\u1e00-\u206f\u3001\u3002\ufe0f\uff01-\uff20]"), 0),
    (regex.compile(r"\p{Han}"), 36),
    (regex.compile(r"\p{Hangul}"), 24),
    (regex.compile(r"[\p{scx=Hiragana}\p{scx=Katakana}\p{Ethiopic}]"), 18),
    (regex.compile(r"[\p{S}\p{Yi}\U00010000-\U0010ffff]"), 30),
    (regex.compile(r"[\p{Line_Break=Complex_Context}\p{Tibetan}]"), 12),
)
"""What a character adds to its word, by the first row that fits. The sizes were fitted to translated text.

The first row is punctuation and the alphabets from Latin to Arabic. The last is Thai, Lao, Khmer and their kin.
On translated messages of GNU/Linux programs, a speech at a cap of 80 holds from 59 English words (Vietnamese) to 117
(Finnish), and takes from 94 GPT-2 tokens (English) to 1,261 (Tamil).
"""
_OTHER_SIZE = 10
"""For the remaining scripts, which are mostly those of South Asia."""

_SPELLED_WITH_JOINERS = r"[[\p{L}\p{M}]--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Han}\p{Common}\p{Inherited}]]"
_MEANT = (
    rf"(?<={_SPELLED_WITH_JOINERS}[\u064b-\u065f]?)[\u200c\u200d](?={_SPELLED_WITH_JOINERS})"
    r"|(?<=\p{Indic_Syllabic_Category=Virama})[\u200c\u200d]"
    r"|(?<=\p{Extended_Pictographic}[\ufe0f\p{Emoji_Modifier}]?)\u200d(?=\p{Extended_Pictographic})"
    r"|(?<=\p{Extended_Pictographic})\ufe0f|(?<=[0-9#*])\ufe0f(?=\u20e3)"
)
_UNSEEN = regex.compile(rf"(?=[\p{{C}}\p{{Default_Ignorable_Code_Point}}\u2800])(?!{_MEANT}).", regex.V1)
_STRAY_MARKS = regex.compile(r"(?<=^|[ '\"]|\p{M}{6})\p{M}+")
_STYLED_LETTER = regex.compile(
    r"[\U0001d400-\U0001d7ff\ufb00-\ufdff\ufe70-\ufefc\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]"
)
_QUOTES = regex.compile(
    r"[\p{Quotation_Mark}`\u02b9\u02ba\u02bc\u02dd\u02ee\u02f5\u02f6\u05f4\u1cd3\u2032-\u2037\u2057\u275b-\u2760\u3003"
    r"\U0001f676-\U0001f678]+"
)
_HEADING = regex.compile(r"^[ \t]*#+[ \t]+", regex.MULTILINE)
_BULLET = regex.compile(r"^[ \t]*[*\u2022][ \t]+", regex.MULTILINE)
_EMPHASIS = regex.compile(r"(?<![A-Za-z0-9*_])(\*{1,3}|_{1,2})([^\s*_](?:[^*_]{0,200}[^\s*_])?)\1(?![A-Za-z0-9*_])")
_DASH = regex.compile(r" ?[\u2014\u2015\u2e3a\u2e3b]+ ?")
_OPENING = regex.compile(r"^(?:(?:#+|[-*])(?: |$))+")
_PUNCTUATION = str.maketrans(dict.fromkeys("\u2010\u2011\u2012\u2013", "-") | {"\\": "\u2216"})
_SENTENCE_END = regex.compile(r"(?r)[.?!](?= |$)|(?![.?!])\p{Sentence_Terminal}")
_PLAIN = re.compile(r"[A-Za-z0-9,.?!:;()]+(?:[ '-][A-Za-z0-9,.?!:;()]+)*")
"""Ordinary English, which needs no cleaning and whose words are worth one each."""
_NOT_UNIFORM = re.compile(r"[.!?)](?:\.\.\.|[!?]| [,.;:!?])")


def as_speech(text: str, max_words: int) -> str:
    """`text` as one safe line, cut to the worth of `max_words`. Applying it twice changes nothing."""
    if is_plain(text, max_words):
        return text
    text = one_line(text[: max_words * CHARACTERS_PER_WORD * 4])
    while (cut := _within(text, max_words)) != text:
        text = one_line(finished_sentences(cut))
    return text


def is_plain(text: str, max_words: int) -> bool:
    """Whether `text` is ordinary English within the cap, which no cleaning and no uniform typography would change."""
    fits = len(text) <= max_words * CHARACTERS_PER_WORD and text.count(" ") < max_words
    return bool(fits and _PLAIN.fullmatch(text) and not _NOT_UNIFORM.search(text))


def one_line(text: str) -> str:
    """`text` without Markdown's emphasis, or anything that could pass for the layout of a prompt."""
    while True:
        line = visible(_BULLET.sub("- ", _HEADING.sub("", text)))
        line = _DASH.sub(" - ", _EMPHASIS.sub(r"\2", line)).translate(_PUNCTUATION)
        line = _OPENING.sub("", _QUOTES.sub("'", line))
        if line == text:
            return text
        text = line


def visible(text: str) -> str:
    """`text` on one line, with no unseen character but those that spell a word or an emoji."""
    text = " ".join(text.split())
    while not (text.isascii() and text.isprintable()):
        seen = _STYLED_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), _UNSEEN.sub("", text))
        seen = " ".join(_STRAY_MARKS.sub("", unicodedata.normalize("NFC", seen)).split())
        if seen == text:
            break
        text = seen
    return text


def finished_sentences(cut: str) -> str:
    """Text that was cut short, less its unfinished last sentence in any script, unless that is over a third of it."""
    stop = _SENTENCE_END.search(cut)
    return cut[: stop.end()] if stop and stop.end() * 3 >= len(cut) * 2 else cut


def worth(text: str) -> float:
    """How many words `text` counts as. Whatever stands between spaces is one, or the sum of its characters if more."""
    return sum(max(_WORD, sum(map(_size, word))) for word in text.split()) / _WORD


def room(character: str, max_words: int) -> int:
    """How many of this character fit under the cap, written without spaces."""
    return min(max_words * CHARACTERS_PER_WORD, max_words * _WORD // max(1, _size(character)))


def _within(text: str, max_words: int) -> str:
    """The start of `text` that fits the cap. It never ends inside an emoji, or between a letter and its marks."""
    limit = max_words * CHARACTERS_PER_WORD
    if len(text) <= limit and worth(text) <= max_words:
        return text
    kept = 0
    for end, size in _running_sizes(text):
        if end > limit or size > max_words * _WORD:
            break
        kept = end
    return text[:kept].rstrip()


def _running_sizes(text: str) -> Iterator[tuple[int, int]]:
    """Each place where `text` may be cut, with its size up to there."""
    before = 0
    for word in regex.finditer(r"[^ ]+", text):
        size = 0
        for cluster in regex.finditer(r"\X", word[0]):
            size += sum(map(_size, cluster[0]))
            yield word.start() + cluster.end(), before + max(_WORD, size)
        before += max(_WORD, size)


@lru_cache(maxsize=4096)
def _size(character: str) -> int:
    return next((size for kind, size in _SIZES if kind.match(character)), _OTHER_SIZE)
