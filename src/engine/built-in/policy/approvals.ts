import { join } from 'node:path';
import pLimit from 'p-limit';
import type { ApprovalRequest } from '../../agents/chat/chat-view';
import { untilAborted } from '../../system/abort';
import { Refusal } from '../../system/errors';
import { readJsonOrSkip, writeJson } from '../../system/files';
import type { CallScope, ToolboxHost } from '../tools/types';

/** Asks the user one thing at a time, and remembers the commands that they always allow. */
export class ToolApprovals {
  private readonly inTurn = pLimit(1);
  private readonly file: string;

  /** `state` is the user's private folder for this workspace. */
  constructor(
    state: string,
    private readonly host: Pick<ToolboxHost, 'approve'>,
  ) {
    this.file = join(state, 'allowed-commands.json');
  }

  /** Resolves if the user agrees, and otherwise rejects. */
  require(request: ApprovalRequest, { signal, untimed, mark }: CallScope): Promise<void> {
    const ask = async (): Promise<void> => {
      signal.throwIfAborted();
      const isCommand = request.kind === 'shell';
      if (isCommand && this.allowed().includes(request.subject)) return;
      const verdict = await untilAborted(this.host.approve(request, signal), signal);
      if (verdict !== 'once' && verdict !== 'always') mark({ denied: true });
      if (typeof verdict === 'object')
        throw new Refusal(`The user denied this, and said: ${verdict.reason}`);
      if (verdict === 'deny')
        throw new Refusal('The user denied this. Do not try to work around it.');
      if (verdict === 'always' && isCommand)
        writeJson(this.file, [...this.allowed(), request.subject], { durable: true });
    };
    return untimed(() => this.inTurn(ask));
  }

  allowed(): string[] {
    return readJsonOrSkip<string[]>(this.file) ?? [];
  }

  forget(): void {
    writeJson(this.file, [], { durable: true });
  }
}
