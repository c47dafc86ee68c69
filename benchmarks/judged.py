"""The intervals of `judged_rates` against a known rate, under judges that err."""

import numpy as np
from scipy.special import ndtri

from benchmarks import Figure
from duskfall.analysis.experiments.judged_rates import corrected_rate

CASES = {  # the true rate, and how often the judge says yes to an item that is a yes, and to one that is a no
    "rate 30%, a good judge": (0.3, 0.9, 0.05),
    "rate 30%, a judge that misses half": (0.3, 0.5, 0.02),
    "rate 30%, a judge that guesses": (0.3, 0.5, 0.5),
    "rate 30%, a judge that seldom errs": (0.3, 0.98, 0.01),
    "rate 5%, a judge with false alarms": (0.05, 0.8, 0.1),
}


def trial(truth, recall, alarms, deals, labelled, rng):
    """The corrected interval. A deal has 20 items on average, alike both in truth and in the judge's errors."""
    deal = np.repeat(np.arange(deals), 1 + rng.negative_binomial(4, 4 / 23, deals))

    def happens(chance):
        return 0.2**0.5 * rng.normal(size=deals)[deal] + 0.8**0.5 * rng.normal(size=len(deal)) < ndtri(chance)

    real = happens(truth)
    answers = np.where(real, happens(recall), happens(alarms))
    labels = np.where(rng.permutation(len(deal)) < labelled, real, np.nan)
    return corrected_rate(deal, answers.astype(float), labels)[1:]


def coverage(_folder, runs=1000):
    rng = np.random.default_rng(0)
    for label, case in CASES.items():
        for deals, labelled in ((20, 15), (20, 100), (100, 50), (100, 300)):
            low, high = np.array([trial(*case, deals, labelled, rng) for _ in range(runs)]).T
            share = ((low <= case[0]) & (case[0] <= high)).mean()
            found = f"{share:.1%}, {100 * (high - low).mean():.0f} points wide"
            yield Figure(f"{label}, {deals} deals, {labelled} labels", found, "92% or more", share >= 0.92)
