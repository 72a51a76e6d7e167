"""Folded words that a suggested name avoids. The lists are English, with the commonest words of other languages."""

from slotscout.text.identifiers import DIGIT_WORDS
from slotscout.text.stop_words import FILLER_WORDS, FUNCTION_WORDS

_GENERIC_WORDS = """
able already although am anyone anything because being came come don else ever get gets getting give go going got gotten
happen happened having here im just keep know let lets like ll look looking looks made many may might much must
need needed needs now possible re really right said say says see seem seems should something still tell thats think
tried try trying ve very want wanted wants way why yet
aber als am an auf aus bei bin bitte das dass dem den der des die diese diesen dieser dieses du ein eine einem
einen einer es für gibt habe haben hat ich ihr im ist kann kannst mein meine meinem meinen meiner mich mir mit
möchte nach oder sich sie sind über um und vom von welche wie will wir wird zu zum zur
au aux avec ce cette dans de des du en est et il je la le les ma mes moi mon ne nous par peux plaît pour quel
quelle qui sur tu un une veux voudrais vous
al como con cómo cuál del el favor las lo los mi mis para por puedes puedo que quiero qué se su una
che di gli mia mio per posso voglio vorrei
com da em eu meu minha os quero um uma
een het ik mijn van voor wil
私 教 請 请 什么 什麼 一下 一个 一個 帮我 幫我 给我 給我 我想 我要 我的 告诉我 告訴我
"""
_VALUE_WORDS = """
ten eleven twelve twenty thirty forty fifty sixty seventy eighty ninety hundred thousand today tomorrow yesterday
monday tuesday wednesday thursday friday saturday sunday
january february march april june july august september october november december
"""

STOP_WORDS = FUNCTION_WORDS.union(FILLER_WORDS, _GENERIC_WORDS.split())
"""Words that a name uses only if its cluster shares no other word."""
SMALL_TALK_WORDS = frozenset(("bye", "goodbye", "hello", "hi", "no", "ok", "okay", "thank", "thanks", "yes"))
"""Stop words that are a complete utterance, and so can be a name on their own."""
VALUE_WORDS = frozenset([*DIGIT_WORDS, *_VALUE_WORDS.split()])
"""Numbers and dates, which a name never uses, even if the model predicts no slot for them."""
