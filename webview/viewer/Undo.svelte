<script lang="ts">
  import { store } from './store.svelte';
</script>

<p role="status">
  {#if store.frame?.undo}
    <span class="muted">{store.frame.undo}.</span>
    <button class="link" title="Z" onclick={() => store.command('undo')}>Undo</button>
  {/if}
</p>

<style>
  p {
    margin-left: auto;
    font-size: 12px;
  }
</style>
