package decode

import "encoding/binary"

// Swap reverses the byte order of each sample of that size in data.
func Swap(data []byte, size int) {
	le, be := binary.LittleEndian, binary.BigEndian
	switch size {
	case 2:
		const low = 0x00ff00ff00ff00ff
		for ; len(data) >= 8; data = data[8:] {
			v := le.Uint64(data)
			le.PutUint64(data, v&low<<8|v>>8&low)
		}
		for ; len(data) >= 2; data = data[2:] {
			le.PutUint16(data, be.Uint16(data))
		}
	case 4:
		for ; len(data) >= 4; data = data[4:] {
			le.PutUint32(data, be.Uint32(data))
		}
	case 8:
		for ; len(data) >= 8; data = data[8:] {
			le.PutUint64(data, be.Uint64(data))
		}
	}
}
