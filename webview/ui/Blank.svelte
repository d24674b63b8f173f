<!-- @component What stands where there is nothing: while loading, when empty, after an error. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Icon from './Icon.svelte';

  /** With no icon, it is loading. */
  let { icon, text, children }: { icon?: string; text: string; children?: Snippet } = $props();
</script>

<div class="blank muted" role="status">
  {#if icon}<Icon name={icon} />{:else}<vscode-progress-ring></vscode-progress-ring>{/if}
  <p>{text}</p>
  {@render children?.()}
</div>

<style>
  .blank {
    display: grid;
    flex: 1;
    gap: 10px;
    place-content: center;
    place-items: center;
    padding: 20px;
    text-align: center;
  }
  .blank > :global(span.codicon) {
    font-size: 28px;
  }
  p {
    max-width: 44ch;
  }
</style>
