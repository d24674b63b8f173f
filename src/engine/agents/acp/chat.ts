import { readJsonOrSkip } from '../../system/files';
import { basicControls } from '../chat/chat-agent';
import type { ChatAction, ChatSource, ChatUpdate } from '../chat/chat-view';
import { pastTurns } from '../chat/transcript';
import type { BatchFile } from '../hook/batch-files';
import type { AcpSupervisor } from './supervisor';

const FROM_RECORD = 'What you wrote in the record';

/** The chat of an ACP agent. */
export class AcpChat implements ChatSource {
  readonly updates: ChatSource['updates'];
  private lastSent = '';

  constructor(private readonly supervisor: AcpSupervisor) {
    this.updates = supervisor.updates;
    supervisor.changes.on(() => this.refresh());
  }

  /** Sends the viewers the controls and commands, if they have changed. */
  refresh(): void {
    this.supervisor.updates.soon('controls', () => {
      const updates = this.controlUpdates();
      const [before, now] = [this.lastSent, (this.lastSent = JSON.stringify(updates))];
      return before === now ? [] : updates;
    });
  }

  async act(action: ChatAction): Promise<ChatUpdate[]> {
    const { supervisor } = this;
    const { turn, config } = supervisor;
    if (action.do === 'ready') {
      turn?.log.save();
      return [...pastTurns(config.transcript, turn !== undefined), ...this.controlUpdates()];
    }
    if (action.do === 'send-now') await supervisor.sendNow(this.isUserWaiting());
    if (action.do === 'choose') await supervisor.choose(action.id, action.value);
    return supervisor.act(action);
  }

  private controlUpdates(): ChatUpdate[] {
    const { config, session, commands } = this.supervisor;
    const { state, why, usage = null } = this.supervisor.status();
    const basic = basicControls(config.conversation, this.supervisor);
    const choices = session?.choices.all ?? [];
    const controls = {
      ...basic,
      queued: this.isUserWaiting() ? [...basic.queued, FROM_RECORD] : basic.queued,
      guest: { name: config.agent.name, usage, why: state === 'failed' ? why : null, choices },
    };
    return [
      { type: 'controls', controls },
      { type: 'completions', completions: commands },
    ];
  }

  /** Whether a message from the user in the record is waiting for the turn to end. */
  private isUserWaiting(): boolean {
    const { batches } = this.supervisor.hook;
    const ready = this.supervisor.turn ? batches.list('ready') : [];
    return ready.some((id) => readJsonOrSkip<BatchFile>(batches.path(id, 'ready'))?.fromUser);
  }
}
