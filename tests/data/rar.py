"""Writes RAR 3 archives, since no free program does."""

import struct
import zlib

STORED, COMPRESSED = 0x30, 0x33


def rar(members, method=COMPRESSED, attributes=0o100644):
    parts = [b"Rar!\x1a\x07\x00", _block(0x73, 0, bytes(6))]
    for name, content in members.items():
        packed = content if method == STORED else _huffman(content)
        fields = len(packed), len(content), 3, zlib.crc32(content), 0, 29, method, len(name), attributes
        parts += [_block(0x74, 0x8000, struct.pack("<LLBLLBBHL", *fields) + name.encode()), packed]
    return b"".join(parts)


def _block(kind, flags, body):
    header = struct.pack("<BHH", kind, flags, 7 + len(body)) + body
    return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header


def _huffman(content):
    """One block of literals. Bytes up to 254 have codes of 8 bits; 255 and the end mark have 9."""
    code_of_length = {0: "0", 8: "10", 9: "11"}
    bits = "00" + "".join(f"{len(code_of_length.get(length, '')):04b}" for length in range(20))
    bits += "".join(code_of_length[length] for length in [8] * 255 + [9] * 2 + [0] * 147)
    bits += "".join(f"{byte:08b}" if byte < 255 else "111111110" for byte in content)
    bits += "111111111" + "01"  # the end of the file
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)
