"""How common a word is in talk about code, whatever the project.

A small store cannot tell "function" from "mutex" by counting, and a store of commits takes "weekend" for a
rare and telling word. These lists are what the ranker believes before it counts.
"""

from cogniz_hooks.search import weights
from cogniz_hooks.store.terms import STOP_WORDS, is_unspaced, stem, terms_of

# Words that direct work or make conversation, and name no topic.
_CHAT = """
able add afternoon agree ahead alright amazing answer appreciate approach ask awesome back bad begin believe
best better big bit break brief broke broken bug busy call came care careful carry catch chance change check
clean clear code coffee come commit confirm consider continue cool correct couple course day deal decide
detail different dig discuss easy end error evening exactly excellent expect explain fail fair far fast feel
figure file find fine finish first fix follow forget forgot found free fun gave give glad good great guess
half hand handle happen happy hard hear help hold hope hour hurry idea implement important improve
interesting investigate issue job keep kind knew know last late later leave left like little long look love
lunch made make matter mean meant meeting mention mind minute moment morning move need new next nice night
note notice old open opinion part people perfect pick place plan point possible prefer problem proceed
project push put question quick quickly read ready real reason recall redo remember remind repo rest retry
revert review right run rush said saw say see seem seen sense short show simple small sort sound start step
stop stuff suggest summarise summarize summary suppose take talk task team tell test thing think thought
time today told tomorrow tonight took touch try turn two understand undo update use wait walk want way week
weekend weird whole wish wonder work worry write wrong wrote yesterday
"""
# Words that can be part of a topic, but turn up in any project.
_COMMON = """
accept access account action active actual address adjust affect allow alternative amount api app appear
application apply appropriate area arg argument array assert assume attempt attribute auto automatic
automatically available avoid base basic became become behavior behaviour behind block body bool bottom box
branch bring build built bump button case cause certain char character choose chose class cleanup cli click
client close column command comment common company compare complete completely component condition config
configuration configure connect const constant contain content context control convert copy core correctly
cost count cover crash create current currently custom customer cut data date debug def default define
delete depend dependency deploy describe description design detect dev develop developer development diff
difference dir direct directly directory disable display doc document documentation double down drop due
early earlier edge edit effect element empty enable ensure enter entire entry environment equal err event
exact example except exception execute exist exit explicit export expose extra fact failure fall false
feature field fill final finally five flag flow fn folder force form format forward four front full fully
func function future general generate git given global group grow handler head helper high hit home id
ignore implementation import include incorrect incorrectly increase index info information init initial
input inside install instance int interface internal introduce invalid item js json key large latest lead
learn length level lib library life limit line link lint list live load local location log logic longer loop
lose lost low main major manage manual manually map mark master match max md member merge message method min
minor miss mode model modify module month multiple name near necessary none normal null number object occur
office operation option optional order original output outside package page pair param parameter particular
pass past path pattern perform performance person piece play position pr prepare present prevent previous
previously print private process produce product production program proper properly property provide pub
public pull py python raise ran range reach readme receive recent recently record reduce refactor refer
reference regression relate release relevant remain remove rename repeat replace report repository reproduce
request require reset resolve response result return room root rs rule safe save screen script search second
section select self send sent separate server service set setting setup several share side similar simplify
simply single site size skip slightly slow solution solve source space special specific specify split src
stand standard state status stay store str string structure style success suite support switch system table
target text third three throw tidy together tool top total traceback track trigger true ts tweak twice type
typo unit unknown unused usage useful user usual usually util valid value var variable various verify
version view warn warning watch web word world year zero
"""
# Chinese pronouns, particles and other characters that mostly serve the grammar.
_FUNCTION_CHARACTERS = frozenset("的了是我你他她它们們吗嗎呢吧啊么麼这這那在和与與把被就都也很请請怎什")

_TOPICS_READ = 3000  # Characters.

_CHAT_TERMS = frozenset(map(stem, _CHAT.split()))
_COMMON_TERMS = frozenset(map(stem, _COMMON.split()))


def expected_share(term: str) -> float:
    """The share of memories that would hold the term in a usual project."""
    if term in _CHAT_TERMS or term in STOP_WORDS:
        return weights.CHAT_SHARE
    if term.isascii():
        is_common = term in _COMMON_TERMS or (term.isdigit() and len(term) < 3)
    elif not is_unspaced(term[0]):
        is_common = len(term) <= 3
    elif any(map(_serves_the_grammar, term)):
        return weights.CHAT_SHARE
    else:
        is_common = False
    return weights.COMMON_SHARE if is_common else weights.RARE_SHARE


def names_a_topic(term: str) -> bool:
    return expected_share(term) != weights.CHAT_SHARE


def topics_of(text: str) -> set[str]:
    """Its terms, without small talk and without numbers, which are what an amendment changes."""
    return {term for term in terms_of(text[:_TOPICS_READ]) if names_a_topic(term) and not term.isdigit()}


def is_rare(term: str) -> bool:
    return expected_share(term) == weights.RARE_SHARE


def _serves_the_grammar(character: str) -> bool:
    is_hiragana = "\u3041" <= character <= "\u309f"
    return is_hiragana or character in _FUNCTION_CHARACTERS
