import { agentNamed, agentsOf } from '../../agents/registry';
import { answerPermission, type PermissionAnswer } from '../../service/answer-permission';
import {
  inTerminal,
  isSupervised,
  liveSeats,
  readSeat,
  readSeats,
  type Seat,
} from '../../seats/seat-file';
import { SupervisorClient } from '../../agents/terminal/supervisor/client';
import { Refusal } from '../../system/errors';
import { unknownName } from '../../system/nearest';
import { isInside } from '../../system/paths';
import { ancestorsOf } from '../../system/process';
import { onlyTheUser, print } from '../invocation';
import { seatJson } from '../output/seats';
import { attachChat } from './attach-chat';
import type { RunCommandContext, RunCommand } from './context';

/** Ctrl+], as a plain byte and in the kitty and xterm keyboard protocols. */
// eslint-disable-next-line no-control-regex -- a key is a control character
const LEAVE = /\x1d|\x1b\[(?:93;5(?::\d)?u|27;5;93~)/;
/** Undoes the modes that an agent sets: the other screen, the mouse, focus reports, pasting, keys. */
const RESET =
  '\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[<u\x1b[>4m\x1b[?25h\x1b[0m';

export const startSeat: RunCommand = async (context, [name = '']) => {
  const { environment, config, ask, variables } = context;
  const agent = agentNamed(agentsOf((await config()).agents), name);
  const cwd = isInside(environment.root, process.cwd()) ? process.cwd() : environment.root;
  const seat = await ask('startSeat', {
    agent,
    env: environment.name,
    cwd,
    variables,
    standalone: true,
  });
  const now = readSeat(environment.state, seat.id) ?? seat;
  print(
    context,
    seatJson(now),
    `${seat.id} has started. To work in it: vis seats attach ${seat.id}`,
  );
};

export const stopSeat: RunCommand = async (context, [given = '']) => {
  const { id } = seatNamed(
    given,
    readSeats(context.environment.state).filter(({ vacated }) => !vacated),
  );
  await context.ask('stopSeat', id);
  const seat = readSeat(context.environment.state, id);

  print(context, seat && seatJson(seat), `${id} has stopped.`);
};

export const attach: RunCommand = async (context, [given = '']) => {
  const seat = seatNamed(given, liveSeats(context.environment.state));
  const { stdin, stdout } = process;
  refuseUnderAgents(context, 'seats attach');
  if (!inTerminal(seat)) return attachChat(seat, context.environment.state);
  if (!stdin.isTTY || !stdout.isTTY)
    throw new Refusal('"seats attach" needs a terminal. For its last lines: vis seats --json');
  const terminal = await SupervisorClient.attach(seat.launch.folder);
  if (!terminal) throw new Refusal(`${seat.id} has stopped.`);
  const resize = (): void => terminal.resize(stdout);
  const type = (keys: string): void => {
    const [before = '', after] = keys.split(LEAVE);
    terminal.input(before);
    if (after !== undefined) terminal.detach();
  };
  stdout.write(`Ctrl+] leaves ${seat.id} running.\n`);
  resize();
  const watching = terminal.watch((data) => stdout.write(data));
  stdout.on('resize', resize);
  stdin.setRawMode(true).setEncoding('utf8').on('data', type).resume();
  await terminal.closed;
  watching.dispose();
  stdout.off('resize', resize);
  stdin.off('data', type).setRawMode(false).pause();
  stdout.write(
    `${RESET}\n${seat.id} ${terminal.status.exitCode === null ? 'is still running' : 'has ended'}.\n`,
  );
};

export const allow: RunCommand = async (context, [id = '', text], { forRun, prefix }) =>
  answer(context, id, {
    allowed: true,
    text: text ? await context.text(text) : null,
    forRun: prefix ? 'prefix' : forRun ? 'exact' : undefined,
  });

export const deny: RunCommand = async (context, [id = '', text]) =>
  answer(context, id, { allowed: false, text: text ? await context.text(text) : null });

async function answer(
  context: RunCommandContext,
  id: string,
  given: PermissionAnswer,
): Promise<void> {
  const { state } = context.environment;
  refuseUnderAgents(context, given.allowed ? 'seats allow' : 'seats deny');
  const seat = await answerPermission(state, context.ask, id, given);
  const verdict = given.allowed ? 'Allowed' : 'Denied';
  print(context, { id, seat, allowed: given.allowed }, `${verdict}, and ${seat} has been told.`);
}

/** Catches an agent that has removed `VIS_SEAT` from its environment. */
function refuseUnderAgents({ environment }: RunCommandContext, words: string): void {
  const agents = liveSeats(environment.state)
    .filter(isSupervised)
    .map(({ pid }) => pid);
  if (ancestorsOf(process.pid).some((pid) => agents.includes(pid)))
    throw new Refusal(onlyTheUser(words));
}

/** Finds a seat by its id, or by its agent's name if that is unambiguous. */
function seatNamed(given: string, seats: readonly Seat[]): Seat {
  const [seat, another] = seats.filter(({ id, agent }) => id === given || agent === given);
  if (seat && !another) return seat;
  const ids = seats.map(({ id }) => id);
  throw new Refusal(
    another
      ? `Which one? ${ids.join(', ')}`
      : `${unknownName('running seat', given, ids)} See: vis seats`,
  );
}
