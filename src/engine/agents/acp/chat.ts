import { BatchFiles, type BatchFile } from '../hook/batch-files';
import { readJsonOrSkip } from '../../system/files';
import type { ChatAction, ChatSource, ChatUpdate, ChatControls } from '../chat/chat-view';
import { pastTurns } from '../chat/transcript';
import { seatFolder } from '../hook/seat-folder';
import type { AcpSupervisor } from './supervisor';

const FROM_RECORD = 'What you wrote in the record';

/** The chat of an agent that speaks the protocol. */
export class AcpChat implements ChatSource {
  readonly updates: ChatSource['updates'];
  private readonly batches: BatchFiles;
  private told = '';

  constructor(private readonly supervisor: AcpSupervisor) {
    this.updates = supervisor.updates;
    this.batches = new BatchFiles(seatFolder(supervisor.config.launch.folder).batches);
    supervisor.changes.on(() => this.look());
  }

  /** Tells the viewers of whatever has changed around the transcript. */
  look(): void {
    this.supervisor.batcher.soon('controls', () => {
      const updates = this.surroundings();
      const [before, now] = [this.told, (this.told = JSON.stringify(updates))];
      return before === now ? [] : updates;
    });
  }

  async act(action: ChatAction): Promise<ChatUpdate[]> {
    const { supervisor } = this;
    const { turn, config } = supervisor;
    switch (action.do) {
      case 'ready':
        turn?.log.save();
        return [...pastTurns(config.transcript, turn !== undefined), ...this.surroundings()];
      case 'interrupt':
        return supervisor.interrupt().map((prompt) => ({ type: 'returned', prompt }));
      case 'send':
        supervisor.send({ text: action.text, images: action.images });
        break;
      case 'send-now':
        await supervisor.sendNow(this.isUserWaiting());
        break;
      case 'approve':
        supervisor.approvals.take(action);
        break;
      case 'choose':
        await supervisor.choose(action.id, action.value);
        break;
      default:
    }
    return [];
  }

  private surroundings(): ChatUpdate[] {
    const { config, approvals, queued, session, commands } = this.supervisor;
    const { state, why, contextPercent, usage = null } = this.supervisor.status();
    const controls: ChatControls = {
      ...{ session: config.conversation, state, contextPercent, approvals: approvals.pending },
      ...{ question: null, model: null, routing: null },
      queued: [...queued.map(({ text }) => text), ...(this.isUserWaiting() ? [FROM_RECORD] : [])],
      guest: {
        ...{ name: config.agent.name, usage, why: state === 'failed' ? why : null },
        choices: session?.choices.all ?? [],
      },
    };
    return [
      { type: 'controls', controls },
      { type: 'completions', completions: commands },
    ];
  }

  /** Whether words of the user's in the record wait for the turn's end. */
  private isUserWaiting(): boolean {
    const { batches } = this;
    const ready = this.supervisor.turn ? batches.list('ready') : [];
    return ready.some((id) => readJsonOrSkip<BatchFile>(batches.path(id, 'ready'))?.fromUser);
  }
}
