"""Tries each model on a few real requests, before any game or review depends on it.

A trial's calls are ordinary calls: limited, budgeted and recorded, so they are not paid for again on resuming. Where
the user left open how a move is asked for, or the name of the output cap, the next form is tried when one fails, and
the one that works is kept for good. A request for summaries of reasoning, or for a single tool call, is dropped if the
endpoint rejects it. Nothing else is ever adjusted.
"""

import asyncio
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import inf
from typing import NamedTuple

from duskfall.actors.entrants import Entrant
from duskfall.actors.models.call_ledger import CHECK, CallRecord, prompt_hash
from duskfall.actors.models.caller import Ask, CallContext, Caller, CallSlot, Halted, RetryNote
from duskfall.actors.models.clients import sdk_for
from duskfall.actors.models.dialect import first_tool_choice
from duskfall.actors.models.endpoint import DIALECTS, Endpoint
from duskfall.actors.models.faults import ProviderError
from duskfall.actors.models.messages import Request
from duskfall.actors.models.output_cap import LONGEST_ANSWER
from duskfall.actors.models.remedies import LARGER_WINDOW, too_long
from duskfall.actors.models.resolved import ResolvedEntrant, Server
from duskfall.actors.models.server import describe
from duskfall.actors.providers import OPENAI_MODEL, PROVIDERS
from duskfall.cluster.ledger.enrolment import EndpointSettings, frozen_endpoint_settings, recorded_trials
from duskfall.cluster.ledger.ledger import Ledger
from duskfall.cluster.log import log
from duskfall.cluster.run.workload import Task
from duskfall.engine import stable_hash
from duskfall.errors import DuskfallError, InputError, Paused

_PATIENCE_S = 30.0
_NEXT_TOOL_CHOICE = {"required": "auto", "auto": "omit"}
_OTHER_CAP_FIELD = {"max_tokens": "max_completion_tokens", "max_completion_tokens": "max_tokens"}
_UNKNOWN_FIELD = re.compile(r"unsupported|not supported|unknown|unrecognized|extra|instead", re.IGNORECASE)
_TOO_COMPLEX = re.compile(r"too (many states|much branching|complex)|invalid.argument|\benum", re.IGNORECASE)
"""Gemini compiles a forced call's schemas into a grammar, and rejects a large one, at times with no reason given."""
_EXTRAS = {
    "single_call": re.compile(r"parallel.tool", re.IGNORECASE),
    "reasoning_summaries": re.compile(r"reasoning.summar|adaptive|\bdisplay|thinking_config|thoughts|extra_body", re.I),
}
"""The entrant's settings for what a request can do without, each with the words in which a server refuses it."""


class TaskResult(NamedTuple):
    task: str
    call: CallRecord
    """The last attempt."""
    advice: str | None
    """Set if the endpoint answered, but never usably."""


class Trial(NamedTuple):
    accepted: EndpointSettings
    results: list[TaskResult]
    server: Server

    @property
    def failures(self) -> list[TaskResult]:
        return [result for result in self.results if result.advice]

    @property
    def advice(self) -> str | None:
        """Which tasks failed, and what to change."""
        failed: dict[str, list[str]] = {}
        for result in self.failures:
            failed.setdefault(str(result.advice), []).append(result.task)
        return " ".join(f"It failed at {', '.join(tasks)}. {advice}" for advice, tasks in failed.items()) or None

    @property
    def calls(self) -> list[CallRecord]:
        return [result.call for result in self.results]

    def applied(self, resolved: ResolvedEntrant) -> ResolvedEntrant:
        entrant = resolved.entrant.model_copy(update=self.accepted)
        dearest = max((call.spent for call in self.calls), default=0.0)
        return resolved._replace(entrant=entrant, server=self.server, trial_usd=dearest)


async def passed_trials(
    models: Mapping[str, ResolvedEntrant],
    tasks: Sequence[Task],
    retry_note: RetryNote,
    ledger: Ledger,
    source: str,
    max_fallback_rate: float | None,
) -> dict[str, Trial]:
    """A model that fails any task is refused, unless `max_fallback_rate` is 1."""
    frozen = [name for name, each in models.items() if frozen_endpoint_settings(ledger.store, each.entrant) is not None]
    must_answer = max_fallback_rate != 1
    outcomes = await try_all(models, tasks, retry_note, ledger, must_answer)
    for name, trial in outcomes.items():
        if must_answer and isinstance(trial, Trial) and trial.failures:
            rename = " It is already on record in this folder, so change its `name` too." if name in frozen else ""
            outcomes[name] = InputError(
                f"Entrant '{name}' did not pass its trial. {trial.advice}{rename} "
                "To go ahead with it as it is, set `max_fallback_rate: 1`."
            )
    if errors := [error for error in outcomes.values() if isinstance(error, DuskfallError)]:
        told = "\n".join(dict.fromkeys(map(str, errors)))
        if any(isinstance(error, InputError) for error in errors):
            raise InputError(f"{source}: nothing was started.\n{told}")
        raise Paused(told)
    trials = {name: trial for name, trial in outcomes.items() if isinstance(trial, Trial)}
    for name, trial in trials.items():
        if trial.accepted.get("reasoning_summaries") is False:
            log.warning("the provider refused to summarise reasoning, so it is not asked to", entrant=name)
        if trial.accepted.get("actions") and name not in frozen:
            log.info("the model does not call tools, so it answers in JSON", entrant=name)
        if trial.advice:
            advice = f"{trial.advice} It goes on record as it is, so change its `name` along with any setting."
            log.warning("expect fallbacks: the trial failed", entrant=name, advice=advice)
    return trials


async def try_all(
    models: Mapping[str, ResolvedEntrant], tasks: Sequence[Task], retry_note: RetryNote, ledger: Ledger, strict: bool
) -> dict[str, Trial | DuskfallError]:
    """Each model's trial, or the error that says which setting to change. Raises InputError for a missing SDK.

    If `strict`, a trial that is on record with a failure is made afresh, as its cause may be mended.
    """
    for resolved in models.values():
        sdk_for(DIALECTS[resolved.entrant.api](resolved.entrant))

    async def outcome(resolved: ResolvedEntrant) -> Trial | DuskfallError:
        try:
            return await _Examiner(resolved, tasks, retry_note, ledger, strict).trial()
        except Halted as halt:
            return (Paused if halt.error.worth_waiting else InputError)(str(halt))
        except (InputError, Paused) as error:
            return error

    return dict(zip(models, await asyncio.gather(*map(outcome, models.values())), strict=True))


class _Examiner:
    """Puts the tasks to one model."""

    def __init__(
        self, resolved: ResolvedEntrant, tasks: Sequence[Task], retry_note: RetryNote, ledger: Ledger, strict: bool
    ) -> None:
        self._resolved = resolved
        self._tasks = [task for task in tasks if task.applies(resolved.entrant)]
        self._retry_note = retry_note
        self._ledger = ledger
        self._strict = strict
        self._frozen = frozen_endpoint_settings(ledger.store, resolved.entrant)
        self._had = {} if self._frozen is None else recorded_trials(ledger.store, resolved.entrant)

    async def trial(self) -> Trial:
        """Raises Halted, or InputError for a setting that cannot work."""
        entrant, frozen, server = self._resolved.entrant, self._frozen, await self._describe()
        accepted, plainer = (_first_guess(entrant), self._plainer_form()) if frozen is None else (frozen, None)
        # A server that names its window holds a model to a schema, and caches none of it.
        if plainer and server.window and (entrant.actions == "json" or not server.calls_tools):
            accepted, plainer = plainer, None
        self._require_window(Trial(accepted, [], server))
        try:
            trial = await self._try(accepted, server)
            if plainer and any(result.call.outcome != "refusal" for result in trial.failures):
                with suppress(Halted):
                    trial = min(trial, await self._try(plainer, server), key=lambda each: len(each.failures))
        except Halted as halt:
            if not (plainer and "`actions: json`" in str(halt)):
                raise
            try:
                trial = await self._try(plainer, server)
            except Halted:
                raise halt from None
        if not server.window:  # It may have been loading its model.
            trial = trial._replace(server=await self._describe())
        self._require_window(trial)
        if frozen is None:
            _refuse_idle_temperature(entrant, trial)
        return trial

    async def _describe(self) -> Server:
        endpoint = Endpoint(self._resolved.entrant, self._resolved.key, self._resolved.variables)
        try:
            return await describe(endpoint)
        finally:
            await endpoint.close()

    def _plainer_form(self) -> EndpointSettings | None:
        """JSON under a schema of the legal moves, or as much of that as the user left open and the tasks would show."""
        entrant, changes = self._resolved.entrant, EndpointSettings()
        for setting, value in (("actions", "json"), ("legal_schema", True)):
            changed = entrant.model_copy(update={setting: value})
            if setting not in entrant.model_fields_set and any(
                task.request(changed) != task.request(entrant) for task in self._tasks
            ):
                entrant, changes[setting] = changed, value
        return _first_guess(entrant) | changes if changes else None

    def _require_window(self, trial: Trial) -> None:
        if not (window := trial.server.window):
            return
        entrant = trial.applied(self._resolved).entrant
        prompt = max(task.longest_prompt(entrant) for task in self._tasks)
        calls = [call for call in trial.calls if call.outcome == "ok"]
        thinking = max((call.reasoning_tokens or len(call.reasoning or "") // 4 for call in calls), default=0)
        reply = min(LONGEST_ANSWER + thinking, entrant.max_output_tokens or inf)
        if prompt and prompt + reply > window:
            raise InputError(
                f"Entrant '{entrant.name}' at {entrant.host}: its context window of {window:,} tokens is too small for "
                f"a game, which needs {prompt + reply:,}: {prompt:,} for a prompt and {reply:,} for a reply. "
                f"{LARGER_WINDOW}"
            )

    async def _try(self, accepted: EndpointSettings, server: Server) -> Trial:
        """The tasks under these settings, or under the nearest to them that the endpoint does not reject."""
        tried, repeats = [accepted], 0
        while True:
            trial = Trial(accepted, [], server)
            try:
                replayed = await self._fill(trial, repeats)
            except Halted as halt:
                guesses = self._guesses(trial, halt.error)
                if halt.error.kind != "rejected" or not (untried := [each for each in guesses if each not in tried]):
                    raise
                tried.append(accepted := untried[0])
                continue
            if not (trial.failures and self._strict and replayed):
                return trial
            repeats += 1

    def _guesses(self, trial: Trial, error: ProviderError) -> Iterator[EndpointSettings]:
        """What to try after a rejection, likeliest first. An extra does not shape play, so it is never frozen."""
        entrant = trial.applied(self._resolved).entrant
        request = self._tasks[len(trial.results)].request(entrant)
        dialect = DIALECTS[entrant.api]
        without = {extra: dialect(entrant.model_copy(update={extra: False})).settings(request) for extra in _EXTRAS}
        sent = [extra for extra in _EXTRAS if without[extra] != dialect(entrant).settings(request)]
        yield from (trial.accepted | {extra: False} for extra in sent if _EXTRAS[extra].search(error.detail))
        if self._frozen is None:
            # A server that took a simpler request has no quarrel with the key, the model or the other settings.
            yield _next_guess(trial.accepted, error.detail, bool(trial.results) and not too_long(error))
        yield from (trial.accepted | {extra: False} for extra in sent)

    async def _fill(self, trial: Trial, repeats: int) -> bool:
        """Adds each task's result to the trial, under the trial's settings. Says whether all were on record."""
        resolved = trial.applied(self._resolved)
        entrant = resolved.entrant.model_copy(update={"patience_s": min(resolved.entrant.patience_s, _PATIENCE_S)})
        caller = Caller(resolved._replace(entrant=entrant), self._ledger, CHECK)
        endpoint, form_is_chosen = caller.endpoint, "actions" in self._resolved.entrant.model_fields_set

        async def ask(task: Task) -> TaskResult:
            request = task.request(entrant)
            # A new address, key, setting or prompt is a new trial, unless the entrant is enrolled and has had this one.
            conditions = stable_hash(resolved.account, entrant.url, entrant.identity(), endpoint.encode(request).digest)
            prompt = prompt_hash([*map(stable_hash, request.system)], [*map(stable_hash, request.dialogue)])
            place = self._had.get(prompt, f"{CHECK}:{entrant.name}:{conditions:x}")
            asked = Ask(CallSlot(0, CHECK, repeats), request, task.read)
            call = await caller.ask(CallContext(place, 0, 0, -1, set()), asked, self._retry_note)
            if call.outcome != "ok":
                return TaskResult(task.name, call, _advice(endpoint, request, call, form_is_chosen))
            if task.follow_up and (follow_up := task.follow_up(str(call.answer))):
                return await ask(follow_up)
            return TaskResult(task.name, call, None)

        try:
            for task in self._tasks:
                trial.results.append(await ask(task))
        finally:
            await caller.close()
        return not caller.has_sent


def _first_guess(entrant: Entrant) -> EndpointSettings:
    accepted = {}
    if entrant.actions == "tools" and entrant.tool_choice is None:
        accepted["tool_choice"] = first_tool_choice(entrant)
    if entrant.api == "chat" and entrant.output_cap_field is None:
        is_openai = OPENAI_MODEL.match(str(entrant.model))
        accepted["output_cap_field"] = "max_completion_tokens" if is_openai else "max_tokens"
    return accepted


def _next_guess(accepted: EndpointSettings, complaint: str, schema_suspected: bool) -> EndpointSettings:
    choice, cap_field = accepted.get("tool_choice"), accepted.get("output_cap_field")
    if choice in _NEXT_TOOL_CHOICE and re.search(r"tool.choice|forced tool", complaint, re.IGNORECASE):
        return accepted | {"tool_choice": _NEXT_TOOL_CHOICE[choice]}
    # A cap that is merely too large must not move to a field that the server may ignore.
    if cap_field and cap_field in complaint and _UNKNOWN_FIELD.search(complaint):
        return accepted | {"output_cap_field": _OTHER_CAP_FIELD[cap_field]}
    if choice == "required" and (schema_suspected or _TOO_COMPLEX.search(complaint)):
        return accepted | {"tool_choice": "auto"}
    return accepted


def _refuse_idle_temperature(entrant: Entrant, trial: Trial) -> None:
    """DeepSeek takes a temperature while its model thinks, and ignores it. The results would name it all the same."""
    thinks = any(call.reasoning_tokens for call in trial.calls)
    if entrant.temperature is not None and thinks and PROVIDERS["deepseek"].is_at(entrant.url):
        raise InputError(
            f"Entrant '{entrant.name}': DeepSeek ignores `temperature` while its model thinks. Remove it, or turn "
            "thinking off with `params: {thinking: {type: disabled}}`."
        )


def _advice(endpoint: Endpoint, request: Request, call: CallRecord, form_is_chosen: bool) -> str:
    """Unless the user chose `actions`, the trial tries both forms itself."""
    entrant, wants_move = endpoint.entrant, request.must_call or request.schema is not None
    other_form = f"Set `actions: {'json' if request.tools else 'tools'}`." if form_is_chosen else "Try another `model`."
    if call.outcome == "refusal":
        return "It, or its provider's moderation, refused. Try another `model`."
    if call.outcome == "cut_off":
        rambling = f" If it rambles instead of calling a tool: {other_form}" if request.must_call else ""
        if cap := entrant.max_output_tokens:
            return f"Its replies ran past the output cap of {cap}. Raise or remove `max_output_tokens`.{rambling}"
        return f"Its replies ran on for as long as they could. Lower `reasoning_effort`.{rambling}"
    if not wants_move:
        return f"It wrote no plain text. {other_form if request.tools else 'Try another `model`.'}"
    if request.must_call and call.outcome == "unparseable" and not endpoint.read(str(call.reply)).calls:
        return f"It never called a tool. {other_form}"
    return f"It gave no legal move ({call.detail}) {other_form}"
