"""Feature selection by the four searches of Al-Smadi et al. (2023).

The paper names no fitness function. Ours is Hall's correlation-based merit, which fits its stated aim of
"removing highly correlated features" and favours none of the classifiers that come after it.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
from numpy.typing import NDArray
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.algorithm import Algorithm
from pymoo.operators.crossover.pntx import SinglePointCrossover
from pymoo.operators.mutation.bitflip import BitflipMutation
from pymoo.operators.sampling.rnd import BinaryRandomSampling
from pymoo.optimize import minimize
from pymoo.problems.functional import FunctionalProblem
from scipy.stats import rankdata

Mask = NDArray[np.bool_]
Fitness = Callable[[Mask], float]
Search = Callable[[Fitness, int, int], Mask]  # fitness, number of features, seed

# The paper's settings.
POPULATION = 20
ITERATIONS = 20
CROSSOVER_PROBABILITY = 0.06

# Usual values, for what the paper leaves open.
MEMORY_CONSIDERATION_RATE = 0.95
PITCH_ADJUSTMENT_RATE = 0.03
EVAPORATION = 0.2
LEAST_PHEROMONE = 0.05


def select_features(search: str, rows: NDArray[np.float64], labels: NDArray[np.int64], seed: int) -> Mask:
    """Which columns to keep, at least one. Give it training rows only."""
    width = rows.shape[1]
    if width == 1:
        return np.ones(1, dtype=bool)
    return SEARCHES[search](correlation_merit(rows, labels), width, seed)


def correlation_merit(rows: NDArray[np.float64], labels: NDArray[np.int64]) -> Fitness:
    """High for features that follow the label but not each other. Ranks tame the metrics' long tails."""
    ranks = rankdata(np.column_stack([rows, labels]), axis=0, nan_policy="omit")
    middle_ranks = (np.isfinite(ranks).sum(axis=0) + 1) / 2
    centred = np.nan_to_num(ranks - middle_ranks)
    lengths = np.linalg.norm(centred, axis=0)
    unit = centred / np.where(lengths > 0, lengths, 1)
    correlations = np.abs(unit.T @ unit)
    np.fill_diagonal(correlations, 1)
    relevance, redundancy = correlations[-1, :-1], correlations[:-1, :-1]

    def merit(mask: Mask) -> float:
        if not mask.any():
            return -1.0
        return float(relevance @ mask / np.sqrt(mask @ redundancy @ mask))

    return merit


def particle_swarm(fitness: Fitness, width: int, seed: int) -> Mask:
    # With pymoo's usual speed limit, few particles cross from "out" to "in" within twenty steps.
    return best_by_pymoo(PSO(pop_size=POPULATION, max_velocity_rate=0.5), fitness, width, seed)


def genetic_algorithm(fitness: Fitness, width: int, seed: int) -> Mask:
    algorithm = GA(
        pop_size=POPULATION,
        sampling=BinaryRandomSampling(),
        crossover=SinglePointCrossover(prob=CROSSOVER_PROBABILITY),
        mutation=BitflipMutation(),
    )
    return best_by_pymoo(algorithm, fitness, width, seed)


def best_by_pymoo(algorithm: Algorithm, fitness: Fitness, width: int, seed: int) -> Mask:
    """A position above one half keeps the feature."""
    problem = FunctionalProblem(width, lambda position: -fitness(position > 0.5), xl=0, xu=1)
    result = minimize(problem, algorithm, ("n_gen", ITERATIONS), seed=seed)
    return np.asarray(result.opt[0].X > 0.5)


def harmony_search(fitness: Fitness, width: int, seed: int) -> Mask:
    """Each iteration improvises a whole population, so that every search tries as many subsets."""
    random = np.random.default_rng(seed)
    chaos = logistic_map(random, width)
    memory = next(chaos) < 0.5
    scores = np.array([fitness(harmony) for harmony in memory])
    for _ in range(ITERATIONS - 1):
        for fresh_notes in next(chaos) < 0.5:
            remembered = memory[random.integers(POPULATION, size=width), np.arange(width)]
            adjusted = remembered ^ (random.random(width) < PITCH_ADJUSTMENT_RATE)
            harmony = np.where(random.random(width) < MEMORY_CONSIDERATION_RATE, adjusted, fresh_notes)
            score, worst = fitness(harmony), scores.argmin()
            if score > scores[worst]:
                memory[worst], scores[worst] = harmony, score
    return np.asarray(memory[scores.argmax()])


def ant_colony(fitness: Fitness, width: int, seed: int) -> Mask:
    """A max-min ant system: at each feature an ant goes "in" or "out", and the best path so far is marked."""
    chaos = logistic_map(np.random.default_rng(seed), width)
    pheromone = np.full(width, 0.5)  # the share that lies on the "in" branch
    best = np.ones(width, dtype=bool)
    for _ in range(ITERATIONS):
        best = max([best, *(next(chaos) < pheromone)], key=fitness)
        pheromone += EVAPORATION * (best - pheromone)
        pheromone = pheromone.clip(LEAST_PHEROMONE, 1 - LEAST_PHEROMONE)
    return best


def logistic_map(random: np.random.Generator, width: int) -> Iterator[NDArray[np.float64]]:
    """The paper's chaotic source of chance: one orbit for each member of the population and each feature."""
    state = np.sin(np.pi / 2 * random.random((POPULATION, width))) ** 2
    while True:
        # Orbits crowd near 0 and 1. Spread evenly, they can be compared with probabilities.
        yield 2 / np.pi * np.arcsin(np.sqrt(state))
        state = 4 * state * (1 - state)


SEARCHES: Mapping[str, Search] = {
    "pso": particle_swarm,
    "ga": genetic_algorithm,
    "harmony": harmony_search,
    "aco": ant_colony,
}
