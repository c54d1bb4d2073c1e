import pytest

import tedlearn as tl


@pytest.mark.parametrize("classifier", [tl.NeighborsClassifier, tl.LandmarkClassifier])
@pytest.mark.parametrize("learner", ["em", tl.EditEM, tl.Costs()])
def test_what_is_no_learner_is_refused(classifier, learner):
    with pytest.raises(tl.TedlearnError, match="learner must be"):
        classifier(learner).fit(["(a)", "(b)"], [0, 1])
