# SPDX-License-Identifier: GPL-2.0-only OR MIT
"""English for the synthetic voices: words that are near a command, and plain ones."""

OPENERS = ("hey", "hey", "hey", "okay", "hi", "hello")
ORDERS = "turn switch set play what is tell open start stop make lights how please are"
_NUMBERS = "zero one two three four five six seven eight nine ten"
NUMBERS = {str(number): word for number, word in enumerate(_NUMBERS.split())}

NEAR_MISSES = """
dawn done town gown noun drown brown round sound found doubt dan den damn dog doll now how
wow cow bow ground count crown dome
goat goal gold ghost good got god glow grow ago dough toe though so show low slow hello
follow yellow coat cold girl goo guy gone
let less lift laughed loft theft leg lend lamp last lest ledge letter level self chef deaf
kept slept learn laugh life leaf
not note nose known none nor new gnome snow nine noon neck nod nope home more mow never
often office offer cough soft of half oft golf boss moth odd all or awful loss toss
an and in own arm upon honest honour john lawn long wrong song one won bond pond mom
ride ripe rice rise rhyme light night white bright fight might bite kite tight quite rate
rat red read root riot rider writing try dry why wait
top step stock stuff start star stomp shop drop spot stab stay still stove stump stood sob
store stick soap
app cup pup hop hub up-to us but cut hut uh ugh tub sup ape apple upper hope help oops
yet yeah year yell guess mess chess bless press dress yeast use ease ears says jazz yesterday
zero two three four five six seven eight ten forward backward visual bed bird cat happy
house tree
"""

PLAIN = """
the a an and or but if when while because that this these those it he she they we you i me
him her them my your his our their is are was were be been has have had do does did will
would can could should may might must to of in at by for with from about into over under
after before between through again very just only also then there here where what which who
time day week morning evening people woman man child family friend mother father water
kitchen window table garden street city country music picture question answer number money
paper letter story weather winter summer dinner coffee station doctor teacher company
service minute moment reason problem machine engine message camera battery button journey
say tell ask think see look hear come take make give find keep bring begin carry open
close play work call remember believe continue consider compare complete collect deliver
small large little great early later different important possible beautiful careful quiet
curious nervous obvious regular popular together tomorrow perhaps always usually probably
"""
