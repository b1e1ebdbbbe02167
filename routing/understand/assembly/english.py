"""The small closed classes of English words that the assembly has to know."""

from collections.abc import Iterable

from routing.understand.tagging.words import Form, NameType, Word


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ME = words("i i'm im i'll ill i've ive i'd me my mine myself")
THIRD_PERSON = words("he him his she her hers they them their theirs")
NOBODY = words("nobody noone none no no-one unassigned anyone anybody")
IT = words("it its this that there here")
THEM = words("them they their these those both all each every everything ones lot pair em 'em")
OTHERS = words("other others rest remaining else")
AND = words("and & + plus or / also")
TICKETS = words("tickets issues tasks bugs cards items stories")
TICKET = words("ticket issue task bug card item story one thing")
CHILDREN = words("subtasks sub-tasks subissues sub-issues children subtask sub-issue kids")
WAITING = words("waiting awaiting ready pending under sitting needing")  # "Waiting on review".
KEEPING = words("keep leave stay stays skip spare except not don't")
WITHOUT = words("not without except excluding minus leave")
AGREEING = words("yes yeah yep yup right correct exactly")
RELATIVES = words("parent child original duplicate")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth"
_SHORT_ORDINALS = "1st 2nd 3rd 4th 5th 6th 7th 8th 9th 10th"
PLACES = {
    **{word: at for way in (_ORDINALS, _SHORT_ORDINALS) for at, word in enumerate(way.split())},
    **dict.fromkeys(("top", "former"), 0),
    **dict.fromkeys(("last", "bottom", "latter", "final"), -1),
}
COURTESY = words(
    "please pls plz thanks thank thx ty cheers hey hi hello yo ok okay oh ah sorry oops kindly"
    " cool great nice good yes yeah yep sure lol btw asap"
)
FUNCTION = (
    words(
        "a an the to of on in into onto for from with as at by about over up out off back is are be"
        " 's can could would will you u we us our do go ahead just now then too well so same new"
        " again need needs want let lets like"
    )
    | COURTESY
    | ME
    | IT
    | THEM
    | AND
    | TICKET
    | TICKETS
)
ENCLOSED = {Form.QUOTED, Form.CODE, Form.BLOCK}


def is_mark(word: Word) -> bool:
    """Punctuation, an emoji or Relay's name."""
    named = NameType.RELAY in word.names
    return named or Form.EMOJI in word.forms or not any(map(str.isalnum, word.spelling))


def content(said: Iterable[Word]) -> list[Word]:
    return [word for word in said if not is_mark(word) and word.spelling not in FUNCTION]
