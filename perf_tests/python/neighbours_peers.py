"""Python peers of the neighbours cases."""

from peer import Inputs, Job, Peer


def neighbour_list(inputs: Inputs, argument: str, _on_gpu: bool) -> list[Peer]:
    from scipy.spatial import cKDTree

    position, side, cutoff = inputs["position"], inputs["side"][0], float(argument)

    # The fastest of its queries, though it has one thread and gives each pair once. query_ball_point takes more
    # threads, but makes Python lists.
    def pairs() -> object:
        tree = cKDTree(position, boxsize=side, balanced_tree=False)
        return tree.query_pairs(cutoff, output_type="ndarray")

    return [Peer("cKDTree", pairs, 10)]


JOBS: dict[str, Job] = {"list": neighbour_list}
