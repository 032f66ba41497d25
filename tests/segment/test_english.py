"""Raw English through a bundled model. In each case, `|` marks where a sentence ends."""

from itertools import chain

import pytest

import tagger

LISTS = [
    "Steps:\n|1. Mix the flour\n|2. Add the eggs",
    "Steps:\n|1) Mix the flour\n|2) Add the eggs",
    "Steps:\n|a. Mix the flour\n|b. Add the eggs",
    "Steps: |1. Mix the flour |2. Add the eggs",
    "To do:\r\n|1) Call the bank\r\n|2) Pay the rent",
    "To do\n|a. call the bank\n|b. pay the rent",
    "To do: |a) Call the bank |b) Pay the rent |c) Rest",
    "To do: |a. Call the bank |b. Pay the rent",
    "1. Open the lid |2. Pour the water |3. Wait",
    "1. Open the lid. |2. Pour the water. |3. Wait.",
    "1.) Open the lid\n|2.) Pour the water",
    "Agenda\n|1. Budget for 2020\n|2. Hiring\n|3. Any other business",
    "Rules:\n  |1. No running.\n  |2. No diving.\n|Thank you.",
    "(i) Call the bank\n|(ii) Pay the rent",
    "Parts:\n|I. The town\n|II. The river\n|III. The sea",
    "A. Call the bank\n|B. Pay the rent",
    "Choose one: |A. Red |B. Green |C. Blue",
    "9. Call the bank\n|10. Pay the rent",
    "99. Call the bank\n|100. Pay the rent",
    "Pack:\n|1. Clothes\n|a. Socks\n|b. Shirts\n|2. Food",
    "Pack:\n|1. Socks\n|1. Shirts\n|1. Food",
    "Pack:\n|1. 2 socks\n|2. 3 shirts",
    "Pack:\n|- socks\n|- shirts",
    "Pack:\n|• Socks\n|• Shirts",
    "Follow these steps. |1. Unplug it |2. Wait a minute",
    "2.1. Methods of payment",
    "We left for two reasons: (1) the cost, and (2) the noise.",
    "It snowed on day 1. |It thawed on day 2. |Then we left.",
]
LOWER_CASE_AFTER_A_STOP = [
    "The clerk [...] signed it.",
    "We watched Jeopardy! after dinner.",
    "She met the asst. manager.",
    "The mayor (...) denied it.",
    "The mayor […] denied it.",
    "The mayor . . . denied it.",
    "She waited... and then she left.",
    "They saw Oklahoma! on Friday.",
    "Yahoo! was sold.",
    "We heard Panic! at the Disco.",
    "We played Guess Who? with the children.",
    "He saw Mamma Mia! in London and Oliver! in Leeds.",
    "Ask the dept. head or the regl. office.",
    "Set the temp. to low and wait 5 min. before eating.",
    "The board is 12 in. long.",
    "She joined the environ. studies group.",
    "Send it to the admin. office, attn. the sec. on duty.",
    "He was born in 1850 (?) in Leeds.",
    "It was cheap (really!) and good.",
    "Alas! the boat had gone.",
    "we left early. |it was cold. |nobody came!",
    "the bus was late. |everyone walked. |rain fell all day.",
    "are you there? |call me. |bring milk!",
    "I like it. |iPhones are dear.",
]
SPEECH = [
    '"Are you coming?" Mira asked.',
    '"Who is there?" Tomas whispered.',
    "“Run!” Captain Ruiz shouted. |We ran.",
    '"Who is there?" he asked.',
    '"Who is there?" I asked.',
    "'Is it far?' Mr. Hale wondered.",
    "‘Stop!’ Anna called out.",
    '"Why not?" Ben wanted to know.',
    '"Look out!" Dr. Amy Chen snarled.',
    '"Is it ready?" the cook asked.',
    '"Is it ready?" asked Lena.',
    '"Get down!" Lena yelled at him.',
    '"Really?" Omar quipped, smiling.',
    '"Who is there?" |Tomas opened the door.',
    '"Who is there?" |Nobody answered.',
    'She asked, "Why?" |Tom said nothing.',
]
REFERENCES = [
    "See ref. [7] for the proof.",
    "We use .NET here.",
    "Compare eq. (4) with refs. [2] and [3].",
    "It runs on .NET and reads .env files.",
    "It is shown in Tab. 3 and Sect. 4.2 of the report.",
    "Hale et al. (2019) found the same.",
    "Hale et al. [4] found the same.",
    "See thm. 2 and lem. [5] for the proof.",
    "It is in vol. II of the series.",
    "See App. B for the data.",
    "See Fig. S1 for the data.",
    "It weighs approx. 20 kg.",
    "The house was built c. 1850 by a miller.",
    "We moved from ASP.NET to Node.js last year.",
    pytest.param(
        "Save it as a .PDF or .Rmd file.",
        marks=pytest.mark.xfail(reason="`.Rmd` looks like a misplaced stop and a new sentence"),
    ),
    "He hit .300 with a .45 bat.",
]
ENDS_THAT_LOOK_LIKE_NONE = [
    "It is between you and I. |Do you agree?",
    "It rained on day 2. |1984 was worse.",
    "The fee was 2,500.|Nobody paid.",
    "Nobody is later than I. |Can we start?",
    "So am I. |Peter is not.",
    "We need a plan B. |Money is short.",
    "Oranges have vitamin C. |Apples have less.",
    "She got an A. |Her brother failed.",
    "She got a B. |Tom failed.",
    "Solve for x. |Then check it.",
    "He fought in World War I. |Later he farmed.",
    "It was built by I. M. Pei in Paris.",
    "We met John F. Kennedy and J. Smith.",
    "He left in week 3. |2019 was better.",
    "The score was 10. |20 people watched.",
    "We sold the house. |300 people came.",
    "It ended in 1999.|The next year was calm.",
    "It cost $4.50.|We paid.",
    "It rose by 5%.|Prices fell.",
    "The total was 1,250.|A clerk checked.",
    "The count was 12.|No one minded.",
    "We were late.|So we ran.",
    "Is it true?|Nobody knows.",
    "She said no. |He left.",
    "We left at 5 p.m. |They stayed.",
]
FOOTNOTES = [
    "It lowers fever.12 |It is cheap.",
    "It eases pain.7 |It is safe.3,4 |Doctors agree.¹² |So do we.",
    "It eases pain.3–5 |Doctors agree.",
    "It is rare in the UK.4 |Doctors agree.",
    "It is hard to do.4 |Doctors agree.",
    "It is rare (see below).4 |Doctors agree.",
    'He called it "a gift."9 |Others did not.',
    "Oslo is a city.[1] |It has a port.[2][note 3] |Ships call.",
    "Oslo is a city. [1] |It has a port. [2]",
    "It is free.* |Terms apply.",
    "It is free.† |Terms apply.",
]
SCRIPTS = [
    "It works.\u200b|So do we.",
    "It works.\u200b |So do we.",
    "მზე ანათებს. |ბავშვები თამაშობენ. |ჩვენ სახლში ვართ.",
    "השמש זורחת. |הילדים משחקים.",
    "الشمس مشرقة. |هل تلعب؟ |نعم.",
    "날씨가 좋다. |아이들이 논다. |우리는 집에 있다.",
    "ፀሐይ ወጣች። |ልጆች ይጫወታሉ።",
    "আজ রোদ উঠেছে। |শিশুরা খেলছে।",
    "இன்று வெயில். |குழந்தைகள் விளையாடுகிறார்கள்.",
    "他说：“好。”|我们走了。|3点到家！|你呢？",
]
SENTENCES = [LISTS, LOWER_CASE_AFTER_A_STOP, SPEECH, REFERENCES, ENDS_THAT_LOOK_LIKE_NONE]


@pytest.fixture(scope="module")
def model():
    return tagger.load("en-pos")


@pytest.mark.parametrize("marked", list(chain(*SENTENCES, FOOTNOTES, SCRIPTS)))
def test_where_sentences_end(model, marked):
    expected = [sentence.strip().strip("\u200b") for sentence in marked.split("|")]
    assert [sentence.text for sentence in model.tag_text(marked.replace("|", ""))] == expected


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("See ref. [7] for the proof.", ["ref.", "7"]),
        ("See lem. (3) or the regl. office.", ["lem.", "regl."]),
        ("We use .NET, (.NET) and .gitignore here.", [".NET", ".gitignore"]),
        ("It lowers fever.12 It is cheap.", ["fever", "12"]),
        ("It lowers fever,12 and pain.³ It is cheap.", ["fever", "pain"]),
        ("It is hard to do.4 It is slow.", ["do"]),
        ("one\u200btwo three\u2060 \ufefffour", ["one", "two", "four"]),
        ("’Twas comin’ down.", ["’Twas", "comin’"]),
        ("'Tis nothin' but walkin' an' talkin'.", ["'Tis", "nothin'", "walkin'", "an'", "talkin'"]),
        ("Get ’em ’fore they go, ’cause it's ’bout time.", ["’em", "’fore", "’cause", "’bout"]),
        ("He was 'round here, singin' 'til dawn.", ["'round", "singin'", "'til"]),
        ("‘I was thinkin’ of you,’ he said.", ["thinkin’"]),
        ("A cup o’ tea in the ’80s.", ["o’", "’80s"]),
        ("It is a power-\nful tool.", ["power-\nful"]),
        ("The govern-\r\nment has some-\n  thing new.", ["govern-\r\nment", "some-\n  thing"]),
        ("We flew to Switzer-\nland for a won-\nderful week.", ["Switzer-\nland", "won-\nderful"]),
        ("It was re-\nmarkable, and pre-\ndicted.", ["re-\nmarkable", "pre-\ndicted"]),
        ("It is a well-\nknown tool.", ["well", "known"]),
    ],
)
def test_words_that_are_one_token(model, text, whole):
    tokens = [token for sentence in model.tag_text(text) for token in sentence.tokens]
    assert all(text[token.start : token.end] == token.text for token in tokens)
    assert set(whole) <= {token.text for token in tokens}


def test_text_and_words_turn_quotes_the_same_way():
    words = ["He", "is", "6", "''", "tall", "and", "``", "nice", "''", "too", "."]
    penn = tagger.train([[(word, word if word in ("``", "''") else "X") for word in words]])
    for text in 'He is 6" tall and "nice" too.', 'He is "nice" and 6" tall.', '"He is 6" tall"':
        (sentence,) = penn.tag_text(text)
        tagged = [(token.text, token.tag) for token in sentence.tokens]
        assert tagged == penn.tag([word for word, _ in tagged])
    tags = [token.tag for token in penn.tag_text('He is 6" tall and "nice" too.')[0].tokens]
    assert [tag for tag in tags if tag != "X"] == ["''", "``", "''"]
