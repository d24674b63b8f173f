<script lang="ts">
  import type { Completion } from '../../src/engine/agents/chat/chat-view';

  interface Props {
    offers: readonly Completion[];
    active: number;
    choose: (offer: Completion) => void;
  }

  let { offers, active, choose }: Props = $props();
</script>

<div id="completions" role="listbox" aria-label="Commands and templates">
  {#each offers as offer, at (offer.name)}
    <button
      id="completion-{at}"
      class="clipped"
      role="option"
      tabindex="-1"
      aria-selected={at === active}
      onclick={() => choose(offer)}
      {@attach (element) => void (at === active && element.scrollIntoView({ block: 'nearest' }))}
    >
      <strong>/{offer.name}</strong>
      {offer.description}
    </button>
  {/each}
</div>

<style>
  div {
    position: absolute;
    inset: auto 0 calc(100% + 4px);
    max-height: 40vh;
    padding: 3px;
    overflow-y: auto;
    border: 1px solid var(--line);
    border-radius: 6px;
    background: var(--vscode-editorSuggestWidget-background);
  }
  button {
    display: block;
    width: 100%;
    padding: 3px 8px;
    border-radius: 3px;
  }
  [aria-selected='true'] {
    background: var(--vscode-editorSuggestWidget-selectedBackground);
    color: var(--vscode-editorSuggestWidget-selectedForeground);
  }
  strong {
    margin-right: 8px;
  }
</style>
