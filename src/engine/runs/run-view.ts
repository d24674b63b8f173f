import type { AgentKind } from '../agents/agent';
import type { Seat } from '../seats/seat-file';
import { todosOf } from '../workflow/phases';
import { Readiness } from '../workflow/readiness';
import { isOpen, labelOf } from '../record/resource';
import type { Environment } from '../resources/environment';
import type { Lane, Run, RunTerms, Stage } from './run';

/** A run as the user is shown it. Plain JSON. */
export interface RunView extends RunTerms {
  readonly id: string;
  /** As `plan 2`. */
  readonly label: string;
  readonly title: string;
  readonly done: number;
  readonly total: number;
  readonly lanes: readonly LaneView[];
  /** Why nothing is under way, if that is so. */
  readonly waiting: string | null;
}

export interface LaneView {
  readonly todo: string;
  /** As `todo 4`. */
  readonly label: string;
  readonly title: string;
  readonly agent: AgentKind;
  readonly seat: string | null;
  readonly stage: Stage['is'];
  /** How it stands, in a few words. */
  readonly text: string;
  readonly failures: number;
  /** The question that it waits on. */
  readonly question: string | null;
}

export function runView(run: Run, environment: Environment, seats: readonly Seat[]): RunView {
  const { lanes, opened, skipped, stopping, ...terms } = run;
  const plan = environment.resolve(run.plan);
  const todos = plan ? todosOf(environment, plan) : [];
  const next = todos.find((todo) => isOpen(todo) && !skipped.includes(todo.ref));
  const hold = lanes.length === 0 && next && new Readiness(environment).hold(next);
  return {
    ...terms,
    label: plan ? labelOf(plan) : run.plan,
    title: plan?.title ?? '',
    done: todos.filter((todo) => !isOpen(todo)).length,
    total: todos.length,
    lanes: lanes.map((lane) => laneView(lane, environment, seats)),
    waiting: hold ? `${labelOf(next)} ${hold.why}` : null,
  };
}

function laneView(lane: Lane, environment: Environment, seats: readonly Seat[]): LaneView {
  const { agent, seat, stage, failures } = lane;
  const todo = environment.resolve(lane.todo);
  return {
    todo: lane.todo,
    label: todo ? labelOf(todo) : lane.todo,
    title: todo?.title ?? '',
    stage: stage.is,
    text: standing(
      lane,
      seats.find(({ id }) => id === seat),
    ),
    question: stage.is === 'asking' ? stage.question : null,
    agent,
    seat,
    failures,
  };
}

function standing({ stage, fork, failures }: Lane, seat: Seat | undefined): string {
  switch (stage.is) {
    case 'working':
      if (fork === null) return 'forking';
      if (seat?.state === 'waiting') return 'waiting for you in its terminal';
      return `${seat?.state ?? 'starting'}${failures > 0 ? `, try ${failures + 1}` : ''}`;
    case 'checking':
      return 'landing';
    case 'review':
      return 'waiting for your review';
    case 'asking':
      return 'waiting for your answer';
    case 'closing':
      return stage.landed ? 'landed' : 'stopping';
  }
}
