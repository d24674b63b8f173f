import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { readText } from '../../system/files';
import { BatchFiles } from './batch-files';
import { checkoutRefusal, outsideFork } from './fork-bounds';
import { gatedFiles } from './gate';
import {
  type AgentEvent,
  type GateConfig,
  type HookReport,
  seatFolder,
  type SeatFolder,
} from './seat-folder';

const MAX_REFUSALS = 5;

interface Turn {
  readonly open: boolean;
  /** A prompt, message or comment from the user started the turn or has reached it. */
  readonly users: boolean;
  /** Writes refused in a row. */
  readonly refusals: number;
}

type Reply = (text: string) => void;

const NO_TURN: Turn = { open: false, users: false, refusals: 0 };

/**
 * The agent's side of its seat folder. Order matters: the driver offers a claimed batch again when
 * the reports show no turn. So report a turn before claiming, and confirm before reporting its end.
 */
export class SeatHook {
  readonly files: SeatFolder;
  readonly batches: BatchFiles;

  constructor(
    folder: string,
    private readonly context: Pick<HookReport, 'conversation' | 'transcript' | 'window'> = {},
  ) {
    this.files = seatFolder(folder);
    this.batches = new BatchFiles(this.files.batches);
  }

  /**
   * Records an event of the main agent, and returns any text for the model. A caller that could be
   * killed before it passes the text on should do so in `reply`.
   */
  handle(event: AgentEvent, reply: Reply = () => undefined): string | null {
    switch (event.what) {
      case 'started': {
        this.report(event);
        const briefing = readText(this.files.briefing) || null;
        if (briefing) reply(briefing);
        return briefing;
      }
      case 'prompted':
        this.begin(event);
        return this.claim(reply, event.by === 'vis');
      case 'tool-started':
        this.batches.confirm();
        if (!this.turn().open) this.setTurn({ ...this.turn(), open: true });
        break;
      case 'tool-ended':
        this.report(event);
        // A background command may finish after its turn, when the model would not see the batch.
        return this.turn().open ? this.claim(reply) : null;
      case 'turn-ended':
        this.batches.confirm();
        this.setTurn({ ...this.turn(), open: false });
        break;
      case 'turn-failed':
      case 'turn-interrupted':
        this.setTurn({ ...this.turn(), open: false });
        break;
      default:
    }
    this.report(event);
    return null;
  }

  /** Opens a turn without claiming batches, for a prompt that nothing can be added to. */
  begin(prompt: AgentEvent & { what: 'prompted' }): void {
    this.report(prompt);
    this.setTurn({ open: true, users: prompt.by === 'user', refusals: 0 });
  }

  /** Asks the gate about a write to these absolute paths. Returns the refusal, if there is one. */
  gate(paths: readonly string[]): string | null {
    const config = this.config();
    const outsideRefusal = config?.bounds && checkoutRefusal(config.bounds, paths);
    if (outsideRefusal) return outsideRefusal;
    const files = config ? gatedFiles(config.workspace, paths) : [];
    if (!config || files.length === 0) return null;
    const turn = this.turn();
    const free = config.mode === 'off' || existsSync(config.openWork);
    const opens = !free && config.mode === 'lenient' && turn.users;
    if (free || opens) {
      if (turn.refusals > 0) this.setTurn({ ...turn, refusals: 0 });
    } else if (turn.refusals <= MAX_REFUSALS) {
      this.setTurn({ ...turn, refusals: turn.refusals + 1 });
      if (turn.refusals < MAX_REFUSALS) return config.refusal;
      this.report({ what: 'gate-yielded' });
    }
    this.report({ what: 'wrote', files, opens });
    return null;
  }

  /** Reports any of these absolute paths, already written, that are outside the agent's fork. */
  noteWritten(paths: readonly string[]): void {
    const bounds = paths.length > 0 && this.config()?.bounds;
    const files = bounds ? outsideFork(bounds, paths) : [];
    if (files.length > 0) this.report({ what: 'wrote-outside', files });
  }

  report(event: AgentEvent): void {
    const report: HookReport = { ...event, ...this.context, at: Date.now() };
    // The first newline ends any line that a killed hook left unfinished.
    appendFileSync(this.files.reports, `\n${JSON.stringify(report)}\n`);
  }

  private claim(reply: Reply, startsTurn = false): string | null {
    const claimed = this.batches.claim();
    const messages = startsTurn ? claimed.flatMap((batch) => batch.messages ?? []) : [];
    if (messages.length > 0) this.report({ what: 'woken-for', messages });
    if (claimed.some(({ fromUser }) => fromUser)) this.setTurn({ ...this.turn(), users: true });
    const text = claimed.map((batch) => batch.text).join('\n\n') || null;
    if (text) reply(text);
    for (const { id } of claimed) this.batches.move(id, 'claimed', 'handed');
    return text;
  }

  private config(): GateConfig | null {
    return JSON.parse(readText(this.files.gate) ?? 'null') as GateConfig | null;
  }

  /** Hooks run concurrently, so the file may still be empty. */
  private turn(): Turn {
    return JSON.parse(readText(this.files.turn) || JSON.stringify(NO_TURN)) as Turn;
  }

  /** Padded and written in place, so that it is never seen half-written. */
  private setTurn(turn: Turn): void {
    const flag = existsSync(this.files.turn) ? 'r+' : 'w';
    writeFileSync(this.files.turn, JSON.stringify(turn).padEnd(64), { flag });
  }
}
