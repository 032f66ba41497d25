"""Words that the tokenizer knows whatever the training corpus."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _dotted(text: str) -> frozenset[str]:
    return frozenset(f"{word}." for word in text.split())


ENGLISH_CLITICS = ("'d", "'ll", "'m", "'re", "'s", "'ve", "n't")

# English words that are two tokens, by where they divide.
FUSED = {
    word.replace("|", ""): word.index("|")
    for word in _words(
        """can|not gon|na wan|na got|ta out|ta gim|me lem|me a|lot
        ai|nt are|nt ca|nt could|nt did|nt does|nt do|nt had|nt has|nt have|nt is|nt should|nt
        was|nt were|nt wo|nt would|nt i|m i|ve you|re you|ve you|ll they|re they|ve he|s she|s
        that|s there|s what|s"""
    )
}

# An apostrophe after one of these stands for a dropped letter, and closes no quotation.
CLIPPED = _words(
    "an o ol po comin doin gettin goin havin lookin nothin sayin somethin talkin tryin"
)

# These keep their hyphen even in a corpus that splits compounds.
BOUND_PREFIXES = _words(
    """anti arch bi bio co counter cross de e eco ex extra hyper inter intra macro mega micro mid
    mini mis multi neo non over pan post pre pro pseudo psycho quasi re semi socio sub super tri
    ultra un uni vice"""
)

UNITS = _words(
    """am pm k m b bn mm cm km ft in mi g kg mg lb lbs oz ml kb mb gb tb hz mhz ghz mph kph
    sec min mins hr hrs hour hours day days week weeks month months yr yrs year years"""
)

# Abbreviations that introduce something, and so do not end a sentence.
TITLES = _dotted(
    """Mr Mrs Ms Messrs Mme Mlle Dr Drs Prof Rev Hon Pres Gov Sen Sens Rep Reps Gen Col Maj Capt Lt
    Sgt Cpl Pvt Adm Cmdr Brig Supt Insp Det Atty Fr Mt Ft Sra Srta Dra Dhr Mevr Hr
    mr mrs dr prof dhr mevr vs v cf viz e.g i.e E.g I.e eg ie z.B bzw approx ca Attn attn incl excl
    Asst Assoc Adj Amb Comdr Lieut Msgr Pfc"""
)

# Abbreviations only before a number; elsewhere they are likelier to be words that end a sentence.
NUMBERED = _dotted(
    """No Nos no Nr nr Fig Figs fig Eq Art Sec Ch Vol vol Para p pp ext Ext Tel tel
    figs Eqs eq eqs Eqn eqn Ref Refs ref refs Sect sect Chap chap ch Vols vols para nos Thm Prop
    App Ex Ver ver c Tab Pt pt Jan Mar Sat Sun Wed Mon"""
)

ABBREVIATIONS = (
    TITLES
    | NUMBERED
    | _dotted(
        """Inc Corp Co Cos Ltd Bros Assn Dept Univ Jr Sr Esq St Ave Blvd Rd Ph.D etc al esp inc Feb
        Apr Jun Jul Aug Sep Sept Oct Nov Dec Tue Tues Thu Thur Thurs Fri Ala Ariz Calif Colo Conn
        Fla Ga Ill Ind Kan Ky La Mass Md Mich Minn Mo Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis
        Wyo W.Va usw enz asst assoc dept depts govt Govt mgr Mgr mgmt acct appt Appt Apt bldg Bldg
        intl Intl natl Natl univ misc Misc avg Avg qty pkg mfg Mfg yrs hrs tsp tbsp oz lbs sq cu
        dist ibid eds resp spp subsp suppl Suppl corp ltd Inst Hwy Ste"""
    )
)

# With a capital letter, these are seldom anything but the start of a sentence.
STARTERS = _words(
    """The A An This That These Those There Here It Its He She We They You His Her Our Their My Your
    But And Or So Yet However Although Though While When Where Why How What Who If Because Since
    After Before During In On At For From With As By To Then Now Also Both Each Some Many Most Such
    Meanwhile Moreover Instead Still Thus Please Do Does Did Is Are Was Were Has Have Had Can Could
    Would Should Shall Must Which Whose Not Nobody Nothing None Neither Everyone Everybody
    Everything Someone Somebody Something Anyone Anything Every All Any Another Other Others Only
    Even Just Let Maybe Perhaps Yes Once Until Unless Without Despite Therefore Otherwise Finally
    Later Next Sometimes Today People"""
)

# After a stop, these begin a sentence even in lower case.
SUBJECTS = _words(
    """i i'm im it its he she we they you u my our your this there the a what how why do does can
    thanks thank please very also no not so if"""
)

# After one of these, a capital letter and a period are a word and a stop, and not an initial.
LETTERED = _words(
    """plan Plan vitamin Vitamin option Option grade Grade type Type group Group point section
    Section appendix Appendix Annex exhibit Exhibit class Class hepatitis Hepatitis gate Gate part
    Part War a an"""
)

# After one of these, `I.` is the pronoun and a stop.
BEFORE_I = _words("and or nor than as am was do did have had can could will would shall should")

# A name and one of these after a quotation say who spoke, in the same sentence.
SPEECH_VERBS = _words(
    """added agreed announced answered asked asks barked begged bellowed called continued cried
    cries wanted
    declared demanded echoed enquired exclaimed explained gasped groaned growled hissed inquired
    insisted interrupted joked laughed moaned mumbled murmured muttered offered ordered pleaded
    protested repeated replied replies responded retorted roared said says screamed shouted shouts
    shrieked sighed snapped sobbed stammered suggested teased thought told urged wailed warned
    whispered whispers wondered wonders wrote yelled yells"""
)
