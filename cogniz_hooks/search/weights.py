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
SHORT_CONVERSATION = 60  # With more distinct terms than this, it holds more of any subject by chance,
LONG_CONVERSATION_POWER = 0.6  # and is discounted by this power of the excess.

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

    def height(self, crowd: float) -> float:
        return self.least + self.slope * max(0, crowd - self.usual)


# The crowd is the confidence of the record in this place. One piece of work often leaves three records that
# are all right: its conversation, its commit and a follow-up.
CROWD_PLACE = 4
# The user looks back, so a fair guess is welcome.
MENTION_WHEN_ASKED = Bar(0.8)
QUOTE_WHEN_ASKED = Bar(0.8, slope=1.3, usual=1)
MENTION_AT_FIRST = Bar(1.85, slope=1.7, usual=3)
QUOTE_AT_FIRST = Bar(2.2, slope=1.5, usual=2.5)
# The session has its own context by now.
MENTION_LATER = Bar(3.5, slope=1.5, usual=2)
QUOTE_LATER = Bar(4, slope=2, usual=2)
# To be quoted, a memory with more characters of terms than this needs more, by this power of the excess.
SHORT_MEMORY = 500
LONG_MEMORY_POWER = 0.4
# The shares of the best confidence that a further record needs, for a headline and for a quotation.
RUNNER_UP = 0.55
QUOTED_RUNNER_UP = 0.8

# --- What is quoted (recall/on_prompt.py, recall/excerpt.py) ---

SHARES = (5.0, 4.0, 3.0, 2.0, 2.0)  # Of the budget, for the quoted records from best to worst.
SHORT_COMMIT = 120  # Characters. A longer message says something, even under the subject "fix tests".
SAME_TOPICS = 0.55  # Two notes or commits with this share of their topics in common are on one subject.
# The characters of conversation before and after a matching turn that are still taken to be on its subject.
TALK_BEFORE = 2000
TALK_AFTER = 6000
LONGEST_REMARK = 1500  # A longer turn of another task is work on something else, and ends the subject.
EARLIER_TASK = 0.7  # For each request that followed, since an early proposal has often been overruled.
OUTPUT = 0.5  # Logs, code and subagents' reports repeat many words, and settle little.
RELEVANT_WORK = 0.6  # A failure or a long change is quoted only if it repeats this much of the question.
# What a line of a passage is worth: for repeating the question, for each word such as "never" or "only"
# up to a limit, and for being a change or the start of an answer.
FOR_RELEVANCE = 2.0
FOR_RULE_WORD = 0.5
FOR_USERS_RULE_WORD = 1.0
MOST_RULE_WORDS = 3
FOR_OUTCOME = 0.5
FOR_A_CHARACTER = 0.002  # What it costs, so that a passage ends where the matter does.
