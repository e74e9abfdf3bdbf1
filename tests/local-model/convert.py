"""Downloads SmolLM2-135M-Instruct and saves it as a GGUF file for llama.cpp.

Usage: convert.py OUTPUT. llama.cpp's own converter needs PyTorch, and this needs only NumPy.
"""

import hashlib
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
WEIGHTS_SHA256 = "5af571cbf074e6d21a03528d2330792e532ca608f24ac70a143f6b369968ab8c"


def download(name: str) -> bytes:
    return Path(hf_hub_download(REPOSITORY, name)).read_bytes()


def tensors(safetensors: bytes) -> Iterator[tuple[str, np.ndarray]]:
    header_end = 8 + int.from_bytes(safetensors[:8], "little")
    header = json.loads(safetensors[8:header_end])
    header.pop("__metadata__", None)
    data = np.frombuffer(safetensors, np.uint8, offset=header_end)
    for name, entry in header.items():
        stored = data[slice(*entry["data_offsets"])]
        yield name, gguf.dequantize(stored, gguf.GGMLQuantizationType.BF16).reshape(entry["shape"])


def interleave(weights: np.ndarray, head_size: int) -> np.ndarray:
    """Rotary embedding pairs row i of a head with row i + half here, and neighbours in llama.cpp."""
    within_head = np.arange(head_size).reshape(2, -1).T.ravel()
    heads = np.arange(0, len(weights), head_size)
    return weights[np.add.outer(heads, within_head).ravel()]


def add_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    for add, key in [
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
        (writer.add_bos_token_id, "bos_token_id"),
        (writer.add_eos_token_id, "eos_token_id"),
    ]:
        add(config[key])


def add_vocabulary(writer: gguf.GGUFWriter, tokenizer: dict) -> None:
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_add_bos_token(False)
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    writer.add_token_merges(tokenizer["model"]["merges"])


def main(output: str) -> None:
    safetensors = download("model.safetensors")
    if hashlib.sha256(safetensors).hexdigest() != WEIGHTS_SHA256:
        sys.exit(f"The weights of {REPOSITORY} have changed; check them and update WEIGHTS_SHA256.")
    config = json.loads(download("config.json"))
    writer = gguf.GGUFWriter(output, "llama")
    add_shape(writer, config)
    add_vocabulary(writer, json.loads(download("tokenizer.json")))

    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weights in tensors(safetensors):
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            weights = interleave(weights, config["hidden_size"] // config["num_attention_heads"])
        # llama.cpp wants the norms, which are vectors, in full precision.
        precision = np.float32 if weights.ndim == 1 else np.float16
        writer.add_tensor(names[name.removesuffix(".weight")] + ".weight", weights.astype(precision))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(sys.argv[1])
