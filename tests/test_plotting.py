import io

import numpy as np
import pytest
from matplotlib.figure import Figure

import pla_verified as pv
from pla_verified import generators, plotting
from tests.support import case


@pytest.fixture
def ax():
    return Figure().subplots()


def lines(ax):
    return {line.get_label(): line.get_xydata() for line in ax.lines}


def test_a_vertical_boundary_is_drawn_with_both_sides_shaded(ax):
    run = pv.train(pv.Dataset([[0, 0], [2, 1]], [-1, 1], x0=2), start=[-1, 2, 0])
    assert plotting.plot_boundary(run, ax) is ax
    assert list(lines(ax)["boundary g"][:, 0]) == [1, 1]
    negative, positive = (patch.get_xy()[:, 0] for patch in ax.patches)
    assert negative.max() == 1 == positive.min()
    assert len({len(points.get_paths()[0]) for points in ax.collections}) == 2  # two shapes


def test_zero_weights_have_no_boundary_and_a_known_target_has_one(ax):
    plotting.plot_boundary(pv.train(generators.random_target(30, seed=0), max_updates=0), ax)
    assert len(lines(ax)["target f"]) == 2 and "boundary g: none, as w = 0" in lines(ax)


def test_a_users_text_is_not_taken_for_maths(ax, write):
    run = pv.train(pv.read(write("$\\bad$,b,y\n0,0,$a_$\n1,1,b\n")))
    plotting.plot_boundary(run, ax).figure.savefig(io.BytesIO())
    assert ax.get_xlabel() == "$\\bad$"


@pytest.mark.parametrize("start", [None, [3, -4, 1]])
def test_the_floor_and_the_ceiling_enclose_the_run_and_meet(ax, start):
    drawn = lines(plotting.plot_theorem(pv.train(case("and"), start=start), ax))
    ceiling, norm, alignment, floor, meeting = drawn.values()
    assert floor[-1] == pytest.approx(ceiling[-1]) and (start or meeting[0, 0] == pytest.approx(51))
    t = norm[1:, 0]
    assert all(np.interp(t, *floor.T) - 1e-9 <= alignment[1:, 1])
    assert all(alignment[:, 1] <= norm[:, 1]) and all(norm[1:, 1] <= np.interp(t, *ceiling.T))


def test_a_long_run_is_thinned(ax):
    drawn = lines(plotting.plot_theorem(pv.train(case("adjacent_100")), ax))["‖w‖"]
    assert len(drawn) <= 2000 and drawn[-1] == pytest.approx([40405, np.hypot(201, 2)])


def test_the_pockets_errors_end_at_the_pockets_own(ax):
    data, test = (generators.random_target(50, flip=0.2, seed=seed) for seed in (0, 1))
    best = pv.pocket(data, max_updates=80, seed=0)
    drawn = lines(plotting.plot_errors(best, ax, test=test))
    ends = [best.last.errors(), best.errors(), best.last.errors(test), best.errors(test)]
    assert [curve[-1, 1] for curve in drawn.values()] == [errors / 50 for errors in ends]


def test_repeated_runs_are_counted_and_overlaid(ax):
    experiment = pv.repeat(case("and"), 25, order="random", seed=0)
    assert sum(bar.get_height() for bar in plotting.plot_histogram(experiment, ax).patches) == 25
    assert len(plotting.plot_norms(experiment).lines) == 25


def test_a_figure_that_does_not_suit_the_data_says_so(ax):
    with pytest.raises(ValueError, match="2 features"):
        plotting.plot_boundary(pv.train(case("d_gt_n")), ax)
    with pytest.raises(ValueError, match="separable"):
        plotting.plot_theorem(pv.pocket(case("xor")), ax)
