"""People's names of many origins, made up from common given and family names."""

from random import Random

# For each origin: given names, family names, and how they are put together. In a pattern, `g` is
# a given name, `l` one in lower case, and `f` a family name. Spaces divide the tokens.
ORIGINS = [
    (  # Chinese
        "Wei Jing Xiaoyu Zhiqiang Yuxuan Haoran Xinyi Jiahui Guoliang Qiang Lihua Zihan Yan "
        "Chunhua Weidong Shuang Junjie Xiulan Bo Tingting Zhenyu",
        "Wang Li Zhang Liu Yang Wu Zhou Sun Ma Zhu Hu Guo He Lin Gao Zheng Xie Tang Feng Cao "
        "Zeng Xiao Cheung Leung Wong Chiang",
        "f g, f g, g f",
    ),
    (  # Korean, and Chinese as it is written in Taiwan and Hong Kong
        "Hyun Soo Young Jae Eun Dong Hye Sung Joon Kyung Tae Hee Chia Wen Kai Mei Wai Chun",
        "Kim Lee Park Choi Cho Jang Lim Han Shin Kwon Song Ahn Ryu Moon Chan Hsu Lau",
        "f g - l, f g - l, g - l f, g - g f, f g g",
    ),
    (  # Japanese
        "Hiroshi Yuki Takumi Aiko Kenji Naoko Satoshi Yui Ryota Keiko Shota Misaki Kazuo Rin",
        "Sato Suzuki Takahashi Tanaka Watanabe Ito Nakamura Kobayashi Kato Matsuda Inoue Shimizu "
        "Ogawa Morita Ishikawa",
        "g f",
    ),
    (  # Vietnamese
        "Van Thi Minh Anh Duc Ngoc Thanh Hoa Tuan Lan Hung Mai Xuan Trang",
        "Nguyen Tran Le Hoang Huynh Phan Vu Bui Do Ngo Duong",
        "f g g, f g g, g f",
    ),
    (  # South and Southeast Asian
        "Priya Rahul Deepika Arjun Sunita Rajesh Kavita Suresh Neha Amit Divya Manpreet Shreya "
        "Venkatesh Nirmala Prakash Ayesha Imran Nuwan Siti Budi Anurak",
        "Sharma Patel Singh Gupta Reddy Nair Mukherjee Joshi Mehta Pillai Srinivasan Agarwal "
        "Bhattacharya Gill Hossain Malik Perera Gunasekara Adhikari Wijaya Srisawat",
        "g f",
    ),
    (  # African
        "Emeka Chiamaka Babatunde Yetunde Kofi Akosua Kwame Bongani Zanele Themba Njeri Juma "
        "Abebe Tigist Moussa Fatoumata Tatenda Kagiso Amara Ifeoma Sekou Achieng Mandla Neema",
        "Okeke Okonkwo Adebayo Balogun Mensah Boateng Nkosi Ndlovu Mthembu Mwangi Ochieng Kiptoo "
        "Tadesse Haile Traore Diop Keita Banda Phiri Chikwanha Molefe Mbeki Nkurunziza Kabila",
        "g f",
    ),
    (  # Arabic, Persian and Turkish
        "Ahmed Fatima Omar Mariam Hassan Aisha Ibrahim Zainab Mahmoud Yasmin Bilal Hana Jamal "
        "Reem Saeed Lina Hamza Nadia Marwan Reza Shirin Emre Zeynep",
        "Hussein Saleh Khalil Hamdan Najjar Sabbagh Qasim Farouk Zahrani Shammari Hashimi Jabri "
        "Sayed Amrani Bakri Attar Hosseini Yilmaz",
        "g f, g f, g al - f, g Al - f, g el - f, g El f, g Al f, g bin f, g bint f, g ibn f, "
        "g Abu f, g Abdul f, g ben f",
    ),
    (  # Dutch and German
        "Willem Femke Jeroen Marijke Bram Lieke Klaus Ingrid Wolfgang Katrin Jan Dirk Uwe Lena",
        "Berg Vries Meer Bakker Veen Wal Bos Haan Brock Stein Arnim Weber Richter Schulz Hof",
        "g van f, g van der f, g van den f, g de f, g von f, g von der f, g ter f, g ten f, "
        "g - g f, g f - f",
    ),
    (  # French, Italian, Spanish and Portuguese
        "Marie Luc Claude Louis Paul Claire Sofia Diego Ana Joao Paolo Chiara Miguel Ines Jose",
        "Silva Cruz Vega Torre Rosa Souza Luca Marco Pont Roux Fontaine Campo Reis Garcia Blanc",
        "g de f, g da f, g dos f, g das f, g del f, g de la f, g de los f, g di f, g della f, "
        "g du f, g le f, g - g f, g - g f, g f - f, g f f",
    ),
    (  # English
        "Emma James Lucy Thomas Amy Jack Helen Ruth Owen Megan Lee Ann Rose Grant",
        "Smith Taylor Brown Clarke Wright Hall Green Wood Price Bennett Knight Fox Hill Baker",
        "g f - f, g f - f, g - g f",
    ),
]


def make_name(chance: Random) -> list[str]:
    """The tokens of a full name."""
    given, family, patterns = chance.choice(ORIGINS)
    choices = {"g": given.split(), "f": family.split(), "l": given.lower().split()}
    parts = chance.choice(patterns.split(",")).split()
    return [_pick(choices[part], chance) if part in choices else part for part in parts]


def _pick(names: list[str], chance: Random) -> str:
    """A listed name, or half the time a blend of two, so that models cannot learn the list."""
    first, second = chance.sample(names, 2)
    if chance.random() < 0.5:
        return first
    return first[: chance.randint(2, len(first))] + second[chance.randint(1, len(second) - 1) :]
