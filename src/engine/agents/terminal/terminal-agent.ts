import { basename } from 'node:path';
import type { PriceOverrides } from '../../spending/prices';
import { steadyNow } from '../../system/clock';
import { unless } from '../../system/errors';
import { fileStamp } from '../../system/files';
import { FolderWatcher } from '../../system/folder-watcher';
import { Signal } from '../../system/signal';
import { oneLine } from '../../system/text';
import type { Agent, AgentStatus, SeatState, WakeResult } from '../agent';
import { classifyFailure, type Failure } from '../failure';
import { reportsAfter } from '../hook/reports';
import { type AgentEvent, type HookReport, seatFolder } from '../hook/seat-folder';
import { SeatHook } from '../hook/seat-hook';
import { Permissions } from '../permissions/permissions';
import { IN_TURN } from './screen-reader';
import type { SupervisorClient } from './supervisor/client';
import { type ReportedTurn, turnAfter } from './turn';
import { TranscriptUsageCounter } from './usage-counter';
import type { Vendor } from './vendor';

/** The screen lags behind the hooks. After an interrupt key, this much quiet ends the turn. */
const SETTLE_MS = 400;
/** Without such a key, this much does, as when one of the user's hooks blocked the prompt. */
const SILENT_MS = 10_000;
const HOOK_TIMEOUT_MS = 5000;
/** How long a dialog may stay on the screen after its permission was answered elsewhere. */
const DIALOG_CLOSING_MS = 10_000;
const COUNT_USAGE_MS = 3000;
const PRINTED_EVERY_MS = 1000;

/** An agent in a supervisor's terminal. Its state comes from its hooks and its screen together. */
export class TerminalAgent implements Agent {
  private readonly changes = new Signal();
  readonly onChange = this.changes.on;
  private readonly reportsPath: string;
  private readonly watcher: FolderWatcher;
  private readonly clock: NodeJS.Timeout;
  private readonly counter: TranscriptUsageCounter;
  /** The transcripts of all its conversations, and the time of its first report. */
  private readonly transcripts = new Set<string>();
  private since: number | undefined;
  private countedAt = 0;
  private offset = 0;
  private last: HookReport | undefined;
  private turn: ReportedTurn = { is: 'none' };
  private percent: number | null = null;
  private transcriptStamp = '';
  /** When the screen or the reports last changed, and when hooks were first expected. */
  private lastActivity = { by: '', at: steadyNow() };
  private hooksDueSince: number | undefined;
  private readonly permissions: Permissions;
  /** The request that it last waited for, and when Vis saw the user's answer to it. */
  private asked: { readonly id: string; answeredAt?: number } | undefined;
  private lastEmitted = { facts: '', printed: '', at: 0 };

  constructor(
    readonly terminal: SupervisorClient,
    private readonly vendor: Vendor,
    private readonly folder: string,
    prices: () => PriceOverrides,
  ) {
    this.counter = new TranscriptUsageCounter(vendor.transcript, prices);
    this.reportsPath = seatFolder(folder).reports;
    this.permissions = new Permissions(folder);
    this.watcher = new FolderWatcher((_, name) => {
      if (name === basename(this.reportsPath)) this.refresh();
    });
    this.watcher.follow([folder]);
    this.clock = setInterval(() => this.refresh(), SETTLE_MS);
    terminal.changes.on(() => this.refresh());
    void terminal.closed.then(() => this.release());
  }

  status(): AgentStatus {
    this.readReports();
    const { pid, lastPrinted, contextPercent, obstacle } = this.terminal.status;
    const asksPermission = this.asksPermission();
    const state = this.state(asksPermission);
    const failed = state === 'failed' && this.turn.is === 'failed' ? this.turn : null;
    const { failure = null, limitEnds = null } = (failed && this.failure()) ?? {};
    const [, dialog] = this.vendor.dialogs.find(([look]) => look.test(lastPrinted)) ?? [];
    if (state === 'stopped') this.countUsage();
    return {
      state,
      why: failed ? oneLine(failed.error, 200) : this.why(state),
      dialog: state === 'waiting' ? dialog : undefined,
      asksPermission,
      failure,
      limitEnds,
      warning: this.hooksAreSilent() ? `hooks are not running. ${this.vendor.hooksAdvice}` : null,
      obstacle: this.inBackground() && obstacle === IN_TURN ? null : obstacle,
      pid,
      lastPrinted,
      contextPercent: contextPercent ?? this.percent,
      conversation: this.last?.conversation ?? null,
      transcript: this.last?.transcript ?? null,
      usage: this.counter.usage,
    };
  }

  wake(line: string): Promise<WakeResult> {
    const { state, warning } = this.status();
    const isBetweenTurns = ['idle', 'interrupted', 'failed'].includes(state);
    const why = warning ?? (isBetweenTurns ? null : `the agent is ${state}`);
    return why === null
      ? this.terminal.wake(line, this.inBackground())
      : Promise.resolve({ woken: false, why });
  }

  stop(): Promise<void> {
    return this.terminal.stop();
  }

  detach(): void {
    this.release();
    this.terminal.detach();
  }

  private state(asksPermission = this.asksPermission()): SeatState {
    const { status, isClosed } = this.terminal;
    if (isClosed || status.exitCode !== null) return 'stopped';
    if (asksPermission || this.showsOpenDialog()) return 'waiting';
    if ((status.busy && !this.inBackground()) || this.turn.is === 'open') return 'working';
    if (this.turn.is === 'interrupted' || this.turn.is === 'failed') return this.turn.is;
    if (this.last || this.hooksAreSilent()) return 'idle';
    return status.firstBox === null || this.expectsHooks() ? 'starting' : 'idle';
  }

  private failure(): Failure | null {
    if (this.turn.is !== 'failed') return null;
    const { error, at, code = '' } = this.turn;
    return classifyFailure(error, at, this.vendor.errorCodes[code]);
  }

  private asksPermission(): boolean {
    const [first] = this.permissions.pending();
    const { asked } = this;
    if (first) this.asked = { id: first.id };
    else if (this.terminal.status.shows !== 'dialog') this.asked = undefined;
    else if (asked && this.permissions.wasAnswered(asked.id)) asked.answeredAt ??= steadyNow();
    return first !== undefined;
  }

  /** Whether the screen shows a dialog that is the reason why the agent does not go on. */
  private showsOpenDialog(): boolean {
    if (this.terminal.status.shows !== 'dialog') return false;
    const isClosing = steadyNow() < (this.asked?.answeredAt ?? -Infinity) + DIALOG_CLOSING_MS;
    // A vendor may open a menu of options at a limit. Until the limit ends, that is what holds it.
    const { failure, limitEnds } = this.failure() ?? {};
    return !isClosing && !(failure === 'limit' && Date.now() < (limitEnds ?? Infinity));
  }

  private inBackground(): boolean {
    return this.turn.is === 'ended' && this.turn.background;
  }

  private why(state: SeatState): string | null {
    const { exitCode } = this.terminal;
    const advice = this.vendor.exitAdvice?.(this.terminal.status.lastPrinted);
    if (state === 'stopped')
      return exitCode ? `exited with code ${exitCode}${advice ? `. ${advice}` : ''}` : null;
    return state === 'waiting' ? 'a dialog is open' : null;
  }

  private expectsHooks(): boolean {
    return this.terminal.status[this.vendor.hooksStartAt] !== null;
  }

  private hooksAreSilent(): boolean {
    if (this.last || !this.expectsHooks()) return false;
    return steadyNow() > (this.hooksDueSince ??= steadyNow()) + HOOK_TIMEOUT_MS;
  }

  private readReports(): void {
    const { reports, offset } = reportsAfter(this.reportsPath, this.offset);
    this.offset = offset;
    this.turn = reports.reduce(turnAfter, this.turn);
    this.last = reports.findLast(({ conversation }) => conversation !== undefined) ?? this.last;
    for (const { transcript, at } of reports) {
      this.since ??= at;
      if (transcript) this.transcripts.add(transcript);
    }
    // The transcript is written some time after the hook has run.
    const stamp = this.last?.transcript ? fileStamp(this.last.transcript) : '';
    const grown = stamp !== this.transcriptStamp;
    if (this.last && grown) this.percent = this.vendor.contextPercent?.(this.last) ?? null;
    this.transcriptStamp = stamp;
    // Subagents write their own transcripts, which have to be polled.
    if (grown || (this.terminal.status.busy && steadyNow() > this.countedAt + COUNT_USAGE_MS))
      this.countUsage();
  }

  private countUsage(): void {
    this.countedAt = steadyNow();
    this.counter.update(this.transcripts, this.since ?? 0);
  }

  /** Some turns end without a hook. The end is reported here, so that all readers agree. */
  private unreportedEnd(): AgentEvent | null {
    const { status } = this.terminal;
    const { busy, quietSince, lastInterrupt } = status;
    const by = [busy, quietSince, lastInterrupt, this.offset, this.state()].join();
    if (by !== this.lastActivity.by) this.lastActivity = { by, at: steadyNow() };
    if (this.state() === 'waiting') return null;
    if (this.turn.is !== 'open' || !this.last || status.busy) return null;
    const quiet = steadyNow() - this.lastActivity.at;
    if (quiet < SETTLE_MS || status.shows !== 'box') return null;
    const error = this.vendor.unreportedError?.(this.last);
    if (error) return { what: 'turn-failed', ...error };
    const wasInterruptPressed = status.lastInterrupt > this.turn.since - SETTLE_MS;
    return wasInterruptPressed || quiet > SILENT_MS ? { what: 'turn-interrupted' } : null;
  }

  private refresh(): void {
    this.readReports();
    const end = this.unreportedEnd();
    if (end) unless(['ENOENT', 'ENOSPC'], () => new SeatHook(this.folder).handle(end));
    const { lastPrinted: printed, ...status } = this.status();
    const facts = JSON.stringify([status, this.offset, this.terminal.status.obstacle]);
    const stale =
      printed !== this.lastEmitted.printed && steadyNow() > this.lastEmitted.at + PRINTED_EVERY_MS;
    if (facts === this.lastEmitted.facts && !stale) return;
    this.lastEmitted = { facts, printed, at: steadyNow() };
    this.changes.emit();
  }

  private release(): void {
    this.watcher.dispose();
    clearInterval(this.clock);
  }
}
