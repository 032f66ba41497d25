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
    mr mrs dr prof dhr mevr vs v cf viz e.g i.e E.g I.e eg ie z.B bzw approx ca Attn incl"""
)

# Abbreviations only before a number; elsewhere they are likelier to be words that end a sentence.
NUMBERED = _dotted(
    """No Nos no Nr nr Fig Figs fig Eq Art Sec Ch Vol vol Para p pp ext Ext Tel tel
    Jan Mar Sat Sun Wed Mon"""
)

ABBREVIATIONS = (
    TITLES
    | NUMBERED
    | _dotted(
        """Inc Corp Co Cos Ltd Bros Assn Dept Univ Jr Sr Esq St Ave Blvd Rd Ph.D etc al esp inc
        Feb Apr Jun Jul Aug Sep Sept Oct Nov Dec Tue Tues Thu Thur Thurs Fri
        Ala Ariz Calif Colo Conn Fla Ga Ill Ind Kan Ky La Mass Md Mich Minn Mo Neb Nev Okla Ore Pa
        Tenn Tex Va Vt Wash Wis Wyo W.Va usw enz"""
    )
)

# With a capital letter, these are seldom anything but the start of a sentence.
STARTERS = _words(
    """The A An This That These Those There Here It Its He She We They You His Her Our Their My Your
    But And Or So Yet However Although Though While When Where Why How What Who If Because Since
    After Before During In On At For From With As By To Then Now Also Both Each Some Many Most Such
    Meanwhile Moreover Instead Still Thus Please"""
)
