<script lang="ts">
  import type { TurnView } from '../../src/engine/agents/chat/chat-view';
  import { counted } from '../../src/engine/system/text';
  import Button from '../ui/Button.svelte';
  import Icon from '../ui/Icon.svelte';
  import { act, store } from './store.svelte';

  let { turn }: { turn: TurnView } = $props();
  const paths = $derived(turn.files.map(({ path }) => path));
  const undone = $derived(turn.files.filter(({ undone }) => undone).length);
  const verb = $derived(turn.undone ? 'Undid' : undone > 0 ? `Undid ${undone} of` : 'Changed');
</script>

<div class="inline">
  <Icon name={turn.undone ? 'discard' : 'diff'} />
  <p class="clipped grow" title={paths.join('\n')}>
    {verb}
    {counted(turn.files.length, 'file')}
    <span class="muted">{paths.slice(0, 20).join(', ')}</span>
  </p>
  <Button label="Show Diff" onclick={() => act({ do: 'diff', turn: turn.id })} />
  {#if !turn.undone}
    <Button
      label="Undo"
      disabled={store.isBusy}
      onclick={() => act({ do: 'undo', turn: turn.id })}
    />
  {/if}
</div>

<style>
  div {
    padding: 5px 6px 5px 10px;
    border: 1px solid var(--line);
    border-radius: 6px;
  }
  span {
    margin-left: 6px;
    font: 12px var(--vscode-editor-font-family);
  }
</style>
