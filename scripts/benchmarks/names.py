"""A test set of people's names, by origin. No bundled model is trained on it.

The names are combinations of common given and family names, and stand for nobody in particular.
They share no given or family name with those that `scripts/bundled/names.py` swaps into the
training text.
"""

import tagger

NAMES = {
    "East Asian": """
        Zhao Meilin, Huang Jianguo, Xu Xiaoming, Deng Yifan, Qiu Lanying, Haruto Fujimoto,
        Sakura Nishimura, Daisuke Kuroda, Emi Hasegawa, Yoon Seojun, Hwang Minseo, Jiwoo Baek,
        Pham Quoc Bao, Vo Thuy Linh, Dang Huu Phuc, Wenjie Luo, Tsai Shufen, Kwok Siu Ming,
        Batbayar Ganbold, Somchai Rattanakul
    """,
    "South Asian": """
        Ananya Krishnan, Rohan Deshpande, Lakshmi Venkataraman, Vikram Chatterjee, Meenakshi Iyer,
        Harpreet Dhillon, Sandeep Kulkarni, Nusrat Jahan, Tanvir Chowdhury, Dinesh Wickramasinghe,
        Chamari Jayawardena, Bishal Shrestha, Sushila Thapa, Farhan Qureshi, Ishita Banerjee,
        Karthik Subramanian, Gurdeep Sandhu, Pooja Hegde, Aditya Rao, Zoya Siddiqui
    """,
    "African": """
        Chinedu Okafor, Adaeze Nwosu, Oluwaseun Adeyemi, Folake Ogunleye, Kwabena Asante,
        Abena Owusu, Thandiwe Dlamini, Sipho Khumalo, Wanjiru Kamau, Otieno Odhiambo,
        Tesfaye Bekele, Selam Gebremariam, Mamadou Diallo, Aminata Sow, Tendai Moyo, Chipo Mutasa,
        Baraka Mwakyusa, Nomvula Zulu, Ousmane Ndiaye, Lerato Mokoena
    """,
    "Arabic": """
        Khalid al-Mansouri, Layla Haddad, Youssef El-Masry, Noura Al Suwaidi, Tariq bin Ziyad,
        Samira Benali, Abdulrahman Alharbi, Rania Khoury, Walid Abu Zeid, Huda al-Tamimi,
        Mustafa Abdel Karim, Salma Bouazizi, Ziad Nasser, Dalia Shaheen, Faisal Al-Otaibi,
        Maysoon Jaber, Hisham Barakat, Amal bint Rashid, Nabil Chaouch, Iman Darwish
    """,
    "Hyphenated": """
        Jean-Baptiste Moreau, Anne-Sophie Lefebvre, Hans-Peter Vogel, Karl-Heinz Brandt,
        Olivia Harcourt-Webb, Daniel Lloyd-Hughes, Mary-Kate Donnelly, Seo Ji-hoon, Kang Min-jung,
        Yu-Chen Hsieh, Carmen Ortega-Ruiz, Rebecca Ashworth-Cole, Pierre-Yves Garnier,
        Eva-Lotta Sundberg, Ngozi Eze-Obi, Marc-Antoine Roy, Hannah Fairley-Stone, Oh Sang-woo,
        Lucas Meyer-Landau, Sarah-Jane Whitlock
    """,
    "With particles": """
        Pieter van der Linden, Annelies van Dijk, Joost de Groot, Maarten van den Heuvel,
        Friedrich von Hagen, Ursula von der Tann, Beatriz dos Santos, Rafael da Costa,
        Isabel de la Fuente, Alejandro del Castillo, Giulia di Stefano, Matteo della Rovere,
        Camille du Plessis, Etienne de Villiers, Sanne ter Horst, Yann le Goff, Avi ben Shimon,
        Leonor das Neves, Hendrik ten Brink, Ramiro de los Rios
    """,
}
SENTENCES = [
    "{} opened a bakery last spring.",
    "The prize went to {} for the second time.",
    "I had lunch with {} on Friday.",
    "According to {}, the bridge is safe.",
    "Please forward the invoice to {}.",
    '"We expected more," {} told reporters.',
    "Has {} replied yet?",
    "The committee, led by {}, meets twice a year.",
]


def names_of(group: str) -> list[str]:
    return [name.strip() for name in NAMES[group].split(",")]


def share_found(model: "tagger.Tagger", group: str) -> float:
    """How often a name of the group is found whole, and as a person, in the raw sentences."""
    found = [
        any(
            entity.text == name and entity.label in ("PER", "PERSON")
            for sentence in model.tag_text(pattern.format(name))
            for entity in sentence.entities
        )
        for name in names_of(group)
        for pattern in SENTENCES
    ]
    return sum(found) / len(found)
