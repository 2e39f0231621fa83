"""The publications that a methods paragraph cites."""

TSNE = (
    "van der Maaten, L., & Hinton, G. (2008). Visualizing data using t-SNE. "
    "Journal of Machine Learning Research, 9, 2579–2605."
)
PMI = (
    "Church, K. W., & Hanks, P. (1990). Word association norms, mutual information, and lexicography. "
    "Computational Linguistics, 16(1), 22–29."
)
_PPMI_AND_SVD = (
    "Levy, O., Goldberg, Y., & Dagan, I. (2015). Improving distributional similarity with lessons learned "
    "from word embeddings. Transactions of the Association for Computational Linguistics, 3, 211–225."
)
LSA = (
    "Deerwester, S., Dumais, S. T., Furnas, G. W., Landauer, T. K., & Harshman, R. (1990). Indexing by "
    "latent semantic analysis. Journal of the American Society for Information Science, 41(6), 391–407."
)
_WORD2VEC = (
    "Mikolov, T., Chen, K., Corrado, G., & Dean, J. (2013). Efficient estimation of word representations "
    "in vector space. arXiv:1301.3781."
)
_NEGATIVE_SAMPLING = (
    "Mikolov, T., Sutskever, I., Chen, K., Corrado, G., & Dean, J. (2013). Distributed representations of "
    "words and phrases and their compositionality. Advances in Neural Information Processing Systems, 26, "
    "3111–3119."
)
_GLOVE = (
    "Pennington, J., Socher, R., & Manning, C. D. (2014). GloVe: Global vectors for word representation. "
    "Proceedings of EMNLP 2014, 1532–1543."
)
_NEURAL = (
    "Bengio, Y., Ducharme, R., Vincent, P., & Jauvin, C. (2003). A neural probabilistic language model. "
    "Journal of Machine Learning Research, 3, 1137–1155."
)
_TRANSFORMER = (
    "Vaswani, A., Shazeer, N., Parmar, N., Uszkoreit, J., Jones, L., Gomez, A. N., Kaiser, Ł., & "
    "Polosukhin, I. (2017). Attention is all you need. Advances in Neural Information Processing Systems, "
    "30, 5998–6008."
)
_SMOOTHING = (
    "Chen, S. F., & Goodman, J. (1999). An empirical study of smoothing techniques for language modeling. "
    "Computer Speech & Language, 13(4), 359–394."
)
_KNESER_NEY = (
    "Kneser, R., & Ney, H. (1995). Improved backing-off for m-gram language modeling. "
    "Proceedings of ICASSP 1995, 1, 181–184."
)
_GOOD_TURING = (
    "Gale, W. A., & Sampson, G. (1995). Good-Turing frequency estimation without tears. "
    "Journal of Quantitative Linguistics, 2(3), 217–237."
)
WEAT = (
    "Caliskan, A., Bryson, J. J., & Narayanan, A. (2017). Semantics derived automatically from language "
    "corpora contain human-like biases. Science, 356(6334), 183–186."
)
UMAP = (
    "McInnes, L., Healy, J., & Melville, J. (2018). UMAP: Uniform manifold approximation and projection for "
    "dimension reduction. arXiv:1802.03426."
)
LOG_DICE = (
    "Rychlý, P. (2008). A lexicographer-friendly association score. Proceedings of Recent Advances in "
    "Slavonic Natural Language Processing, 6–9."
)
LOG_LIKELIHOOD = (
    "Dunning, T. (1993). Accurate methods for the statistics of surprise and coincidence. Computational "
    "Linguistics, 19(1), 61–74."
)
FALSE_DISCOVERY_RATE = (
    "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery rate: A practical and powerful "
    "approach to multiple testing. Journal of the Royal Statistical Society, Series B, 57(1), 289–300."
)
LOG_RATIO = (
    "Hardie, A. (2014). Log Ratio: An informal introduction. ESRC Centre for Corpus Approaches to Social "
    "Science."
)
NPMI = (
    "Bouma, G. (2009). Normalized (pointwise) mutual information in collocation extraction. Proceedings of "
    "the Biennial GSCL Conference, 31–40."
)
SENSE_DISCRIMINATION = (
    "Schütze, H. (1998). Automatic word sense discrimination. Computational Linguistics, 24(1), 97–123."
)
SPHERICAL_KMEANS = (
    "Dhillon, I. S., & Modha, D. S. (2001). Concept decompositions for large sparse text data using "
    "clustering. Machine Learning, 42, 143–175."
)
SURVEY_INTERVALS = (
    "Korn, E. L., & Graubard, B. I. (1998). Confidence intervals for proportions with small expected number "
    "of positive counts estimated from survey data. Survey Methodology, 24(2), 193–201."
)
CORRECTED_DISTANCE = (
    "Green, B., Hobbs, W., Avila, S., Rodriguez, P. L., Spirling, A., & Stewart, B. M. (2025). Measuring "
    "distances in high dimensional spaces. Political Analysis, 33(3), 266–273."
)
EMBEDDING_REGRESSION = (
    "Rodriguez, P. L., Spirling, A., & Stewart, B. M. (2023). Embedding regression: Models for "
    "context-specific description and inference. American Political Science Review, 117(4), 1255–1274."
)
SMOOTH_INVERSE_FREQUENCY = (
    "Arora, S., Liang, Y., & Ma, T. (2017). A simple but tough-to-beat baseline for sentence embeddings. "
    "International Conference on Learning Representations."
)
A_LA_CARTE = (
    "Khodak, M., Saunshi, N., Liang, Y., Ma, T., Stewart, B., & Arora, S. (2018). A la carte embedding: "
    "Cheap but effective induction of semantic feature vectors. Proceedings of ACL, 12–22."
)

# By the stable id of a method or a smoother.
REFERENCES_BY_NAME = {
    "ppmi": (PMI, _PPMI_AND_SVD),
    "svd": (_PPMI_AND_SVD,),
    "lsa": (LSA,),
    "skipgram": (_WORD2VEC, _NEGATIVE_SAMPLING),
    "cbow": (_WORD2VEC, _NEGATIVE_SAMPLING),
    "glove": (_GLOVE,),
    "neural": (_NEURAL,),
    "transformer": (_TRANSFORMER,),
    "additive": (_SMOOTHING,),
    "good-turing": (_GOOD_TURING,),
    "jelinek-mercer": (_SMOOTHING,),
    "katz": (_SMOOTHING,),
    "witten-bell": (_SMOOTHING,),
    "absolute-discounting": (_SMOOTHING,),
    "kneser-ney": (_KNESER_NEY, _SMOOTHING),
    "modified-kneser-ney": (_KNESER_NEY, _SMOOTHING),
}
