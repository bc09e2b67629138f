"""Links gene mentions: first whose gene it is (organisms.py), then which (candidates.py)."""

from gram_cnn.linking.genes.gene_info import is_gene_info
from gram_cnn.linking.genes.linker import GeneLinker

__all__ = ["GeneLinker", "is_gene_info"]
