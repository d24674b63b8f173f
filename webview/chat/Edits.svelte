<script lang="ts">
  import type { TurnView } from '../../src/engine/agents/built-in/chat-view';
  import { counted } from '../../src/engine/loop/wording';
  import Button from '../ui/Button.svelte';
  import Icon from '../ui/Icon.svelte';
  import { act, store } from './store.svelte';

  let { turn }: { turn: TurnView } = $props();
</script>

<div>
  <Icon name={turn.undone ? 'discard' : 'diff'} />
  <p class="clipped" title={turn.files.join('\n')}>
    {turn.undone ? 'Undid' : 'Changed'}
    {counted(turn.files.length, 'file')}
    <span class="muted">{turn.files.slice(0, 20).join(', ')}</span>
  </p>
  <Button label="Show Diff" onclick={() => act({ do: 'diff', turn: turn.id })} />
  {#if !turn.undone}
    <Button
      label="Undo"
      disabled={store.isBusy}
      onclick={() => act({ do: 'send', text: `/undo ${turn.id}` })}
    />
  {/if}
</div>

<style>
  div {
    display: flex;
    gap: 6px;
    align-items: center;
    padding: 5px 6px 5px 10px;
    border: 1px solid var(--line);
    border-radius: 6px;
  }
  p {
    flex: 1;
  }
  span {
    margin-left: 6px;
    font: 12px var(--vscode-editor-font-family);
  }
</style>
