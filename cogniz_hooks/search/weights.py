"""Every number that decides how memories rank and which are injected, each with its reason.

After changing one, run benchmarks/recall.py and benchmarks/answers.py. Limits that only bound the time of a
search are not here, but beside the code that they bound.
"""

from typing import NamedTuple

from cogniz_hooks.system.clock import DAY

# --- How much a word tells (lexicon.py, candidates.py) ---

# The share of memories expected to hold a word of small talk, a word of any project, and any other word.
CHAT_SHARE = 0.15
COMMON_SHARE = 0.04
RARE_SHARE = 0.002
# That expectation counts as this many memories, since a small store cannot tell words apart by counting.
PRIOR_MEMORIES = 200
# Scripts without spaces are indexed as overlapping pairs of characters, so one word gives about two terms.
CHARACTER_PAIR = 0.6

# --- How far a line of the prompt is taken for the request (query.py) ---

TYPED = 1.0
PASTED_ERROR = 0.8  # An error is often what the request is about.
PASTED = 0.5

# --- The score of one memory (scoring.py) ---

# A word in the first line is worth this many in a body of average length.
IN_SUBJECT = 3.5
# A turn's first line is only how its prompt began. Without this discount, real sessions recall less.
IN_OPENING_LINE = 2.0
# A question often names things that came up in different turns of one conversation.
IN_OTHER_TURN = 0.7
# Beyond this many turns, it means less and less that a word came up somewhere.
USUAL_TURNS = 4
# BM25's b: how much a long body is discounted.
LENGTH_EFFECT = 0.6
# For two words that are neighbours in both texts, as a share of the lesser one's weight.
PHRASE = 0.4
# For a word in a first line that says little else.
FOCUS = 2.0
# The share of the request that a memory holds is raised to this power. It is small, because a wordy report
# shares few of its words with its answer; without it, false injections more than double.
COVERAGE_POWER = 0.2
# A store of this size has seen about half of its project's words, so a request that is full of unseen
# words is about something else. Without this, false injections double.
VOCABULARY_MEMORIES = 500

# --- Adjustments to a score (rank.py) ---

MEANING = 5.0  # A cosine of 1 counts as this many words that no other memory has.
# The cosine that the nearest unrelated memory reaches: this much, and more as the store grows.
UNRELATED_COSINE = 0.1
UNRELATED_COSINE_GROWTH = 0.03
# On a prompt that asks for nothing, a cosine moves confidence either way: by this much for each 1 that it is
# above or below a neutral one. That is the unrelated cosine and a margin, as a project's work is all alike.
PROMPT_MEANING = 3.0
NEUTRAL_MARGIN = 0.05
# A cosine that leads the crowd's by over a margin counts this much more, so that it needs no shared word.
STANDING_OUT = 10.0
STANDING_OUT_MARGIN = 0.1
# A shorter prompt goes by words. Orders such as "fix the typo" are near many memories, and need none.
WORDS_FOR_MEANING = 5
TOPICS_FOR_MEANING = 2
# Back ends score on scales of their own, so their first three results count as these cosines.
COSINES_BY_RANK = (0.55, 0.42, 0.38)
# What each verdict of `feedback` multiplies a score by.
HELPFUL = 1.2
WRONG = 0.4
# These only break ties: a larger bonus for recency buries old rules that still hold.
WRITTEN_BONUS = 0.03
RECENCY_BONUS = 0.02
RECENCY_HALF_LIFE = 90 * DAY

# --- Memories that say the same (duplicates.py) ---

ALIKE = 0.75  # Two memories with this share of their terms in common are versions of one another.
MOST_ALIKE = 2  # Further versions have their scores halved, to leave room for other subjects.
MOST_TURNS = 3  # So have further turns of one conversation.

# --- Later conversations that may amend a match (amendments.py) ---

AMENDMENT = 0.95  # Its share of the match's score, which puts it right behind.
AMENDABLE_CONFIDENCE = 1.4  # A weaker match is not worth following up.
SUBJECT_TERMS = 16  # The subject of a conversation is its most frequent terms.
SAME_SUBJECT = 0.34  # The share of the subject's weight that an amendment holds.
# With more distinct terms than this, a conversation holds more of any subject by chance, and its share is
# discounted in proportion. Without that, nearly every amendment found in real sessions was false.
SHORT_CONVERSATION = 60

# --- Confidence (rank.py). One word that no other memory has gives about 1. ---

# The best of n memories scores about log(n + this) by chance.
CHANCE_MEMORIES = 30
# Holding every word of the prompt is enough for an explicit ask, however ordinary the words.
FULL_COVERAGE = 1.5
# People give the same short order again and again, about different work. A turn whose request has at most
# this many terms, and holds this share of the prompt, is no evidence unless its work names the subject.
ROUTINE_TERMS = 6
ROUTINE_COVERAGE = 0.75

# --- The gate (gate.py) ---


class Bar(NamedTuple):
    """The confidence that the best match needs. It rises by `slope` with a crowd above `usual`."""

    least: float
    slope: float = 0
    usual: float = 0
    with_meaning: float = 0  # How much higher it is for matches whose confidence includes meaning.

    def height(self, crowd: float, *, by_meaning: bool) -> float:
        height = self.least + self.slope * max(0, crowd - self.usual)
        if by_meaning:
            height += self.with_meaning
        return height


# The crowd is the confidence of the record in this place. One piece of work often leaves three records that
# are all right: its conversation, its commit and a follow-up.
CROWD_PLACE = 4
# Of all that was tried on real sessions, age told best whether a match helps. It never counts against one.
FRESH_BONUS = 0.25
FRESH_HALF_LIFE = DAY
# The user looks back, so a fair guess is welcome.
MENTION_WHEN_ASKED = Bar(0.8)
QUOTE_WHEN_ASKED = Bar(1, slope=1.5, usual=1)
MENTION_AT_FIRST = Bar(1.85, slope=2, usual=3, with_meaning=0.2)
QUOTE_AT_FIRST = Bar(2.1, slope=1.5, usual=2.3, with_meaning=0.5)
# The session has its own context by now.
MENTION_LATER = Bar(3.8, slope=1.8, usual=1.9, with_meaning=0.4)
QUOTE_LATER = Bar(4, slope=3, usual=1.5, with_meaning=0.8)
# A prompt with more topics than this in its own words, such as a plan, brings its own context and matches
# much by chance.
LONG_PROMPT = 35
MENTION_WHEN_LONG = Bar(4, slope=2.2, usual=1.5, with_meaning=0.4)
QUOTE_WHEN_LONG = Bar(4, slope=3, usual=1.5, with_meaning=0.8)
# To be quoted, a memory with more characters of terms than this needs more, by this power of the excess.
SHORT_MEMORY = 800
LONG_MEMORY_POWER = 0.6
RUNNER_UP = 0.55  # The share of the best confidence that a further record needs.

# --- Which records are quoted (recall/on_prompt.py, recall/quotable.py) ---

NEAR_THE_BEST = 0.8  # A record with this share of the best score is among the best.
# A reply of the user's lays down a rule if it has this many words such as "never" or "only", and is short
# enough not to have been pasted.
RULING_WORDS = 2
LONGEST_RULING = 600
SHORT_COMMIT = 120  # Characters. A shorter message says no more than its headline.
SAME_ERROR = 0.8  # A prompt has a fix's error if it matched this share of the error's topics.
SAME_TOPICS = 0.55  # Two notes or commits with this share of their topics in common are on one subject.
# Each record has one share of the budget. The best has this many more, and others by the square of their
# score, since one passage that reaches the conclusion is worth more than two that stop short of it.
BEST_SHARE = 6
# The characters of conversation before and after a matching turn that may still be on its subject.
TALK_BEFORE = 2000
TALK_AFTER = 6000
LONGEST_REMARK = 1500  # A longer turn of another task is work on something else, and ends the subject.

# --- What a line of a passage is worth (recall/excerpt.py) ---

FOR_RELEVANCE = 1.5  # For repeating the question.
FOR_RULE_WORD = 0.75  # For each word such as "never" or "only", up to a limit.
FOR_USERS_RULE_WORD = 1.5
MOST_RULE_WORDS = 3
FOR_OUTCOME = 0.3  # For a change, or the start of an answer.
FOR_A_CHARACTER = 0.002  # What a line of a conversation costs, so that a passage ends where the matter does.
OUTPUT = 0.5  # Logs, code and subagents' reports repeat many words, and settle little.
RELEVANT_WORK = 0.6  # A failure or a long change is quoted only if it repeats this much of the question.
# Against the task that settled the matter: for each step back from it, since early proposals were overruled,
# and for any task after it.
EARLIER_TASK = 0.6
LATER_TASK = 0.75
FIRST_TASK = 0.6  # For the first of several, which states the problem and a first guess.
# A headline's sentence must repeat this much of the question, unless the whole record is one remark.
RELEVANT_SENTENCE = 0.25
