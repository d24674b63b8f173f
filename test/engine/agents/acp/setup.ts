import { dirname, join } from 'node:path';
import type { AcpLimits } from '../../../../src/engine/agents/acp/protocol';
import { acpProvider } from '../../../../src/engine/agents/acp/provider';
import type { ChatUpdate } from '../../../../src/engine/agents/chat/chat-view';
import { ChatClient } from '../../../../src/engine/agents/chat/client';
import { type Engine, openEngine } from '../../../../src/engine/host/engine';
import type { SeatRequest } from '../../../../src/engine/seats/new-seat';
import type { Seat } from '../../../../src/engine/seats/seat-file';
import { scriptedAcp } from '../../../support/acp';
import { git, installation, makeScratch, writeFiles } from '../../../support/scratch';
import { until } from '../../../support/until';

const PACE = { wakeGap: 10, nudgeGaps: [60, 60, 60], retryGaps: [20, 20, 20] };

/** A real engine and supervisor, with the scripted agent. */
export async function acpRig(limits: Partial<AcpLimits> = {}) {
  const scratch = makeScratch();
  const [root, home] = [join(scratch.path, 'my projéct'), join(scratch.path, 'home')];
  const guest = scriptedAcp(join(scratch.path, 'script'));
  writeFiles(root, { 'README.md': 'A shop.\n' });
  writeFiles(home, { '.vis/config.yml': JSON.stringify({ agents: { guest: guest.settings } }) });
  git(root, 'init', '-q');
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Begin');
  const env = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` };
  const errors: string[] = [];
  const open = async (): Promise<Engine> => {
    const engine = openEngine({
      root,
      installation,
      home: join(home, '.vis'),
      host: 'editor',
      timing: PACE,
      log: { info() {}, error: (line) => errors.push(line) },
      variables: async () => env,
      providers: { acp: acpProvider(join(home, '.vis'), installation, limits) },
    });
    await engine.ready;
    return engine;
  };

  function seatOf(id: string) {
    const now = () => rig.engine.seats().find((each) => each.id === id)!;
    const updates: ChatUpdate[] = [];
    const link = new ChatClient(
      now().launch.folder,
      () => !rig.isClosed && !now().vacated,
      (more) => updates.push(...more),
    );
    const wait = <T>(condition: () => T) =>
      until(condition, () =>
        JSON.stringify([now(), guest.prompts().slice(-2), updates.slice(-4), errors], null, 1),
      );
    const last = <Type extends ChatUpdate['type']>(type: Type) =>
      updates.findLast((each): each is ChatUpdate & { type: Type } => each.type === type);
    return {
      id,
      now,
      updates,
      link,
      wait,
      last,
      send: (text: string) => link.act({ do: 'send', text }),
      /** Does `act`, and waits until the agent has had `count` more prompts and is in `state`. */
      async after(act: () => unknown, count = 1, state = 'idle') {
        const [before, turn] = [guest.prompts().length, last('turn')?.turn.id ?? 0];
        await act();
        await wait(() => guest.prompts().length >= before + count);
        const isShown = () =>
          (last('turn')?.turn.id ?? 0) > turn && last('turn')!.turn.status !== 'running';
        const facts = ({ state, usage, lastPrinted }: Seat) =>
          JSON.stringify([state, usage, lastPrinted]);
        const isWritten = () => facts(now()) === facts(rig.engine.owner!.seats.find(id)!);
        await wait(() => isShown() && now().state === state && isWritten());
        return guest.prompts().slice(before);
      },
    };
  }

  const rig = {
    root,
    home,
    env,
    guest,
    errors,
    isClosed: false,
    engine: await open(),
    user: (type: string, action: string, text?: string, more = {}) =>
      rig.engine.controller.run({ type, action, text, ...more }),
    async reload(meanwhile = async () => {}) {
      await rig.engine.dispose();
      await meanwhile();
      rig.engine = await open();
    },
    async start(request: Partial<SeatRequest> = {}) {
      const seat = seatOf(
        (await rig.engine.ask('startSeat', { agent: guest.spec, ...request })).id,
      );
      await seat.wait(() => seat.now().state !== 'starting' && seat.last('controls'));
      return seat;
    },
    async close() {
      for (const { id } of rig.engine.seats()) await rig.engine.ask('stopSeat', id);
      rig.isClosed = true;
      await rig.engine.dispose();
      scratch.remove();
    },
  };
  return rig;
}

export type AcpRig = Awaited<ReturnType<typeof acpRig>>;
export type AcpSeat = Awaited<ReturnType<AcpRig['start']>>;
