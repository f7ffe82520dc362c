from nodewise.config.ensemble import MODEL
from nodewise.config.schema import Params
from nodewise.pipeline.members import train_members
from nodewise.pipeline.train import refit_model, train_model


def make_params(members, **sections):
    return Params(ensemble={"members": members}, **sections)


def fit_all_members(data, params):
    """The members for a `PreparedData`. The model is fitted only if `params` name it."""
    members = train_members(*data, params.ensemble, params.runs)
    if MODEL in params.ensemble.members:
        members.append(refit_model(*data, params, train_model(*data, params)).member)
    return members
