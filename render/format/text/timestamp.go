package text

// timestamp extends the number t if it starts a date, 2024-07-18, or a time of day, 14:03:11.250.
// A date becomes the integer 20240718, and a time its nanoseconds since midnight.
func timestamp(t *Token, data []byte) {
	const clock = "00:00:00"
	end, value := 0, uint64(0)
	if parts, ok := fits(data, t.Start, "0000-00-00"); ok {
		end, value = t.Start+len("0000-00-00"), (parts[0]*100+parts[1])*100+parts[2]
		if _, ok := fits(data, end+1, clock); ok && data[end] == 'T' { // as in ISO 8601
			end++
		}
	} else if parts, ok := fits(data, t.Start, clock); ok {
		end, value = t.Start+len(clock), ((parts[0]*60+parts[1])*60+parts[2])*1e9
		// Python's logging writes milliseconds after a comma.
		if n := digitsEnd(data, end+1) - end - 1; n > 0 && is(data, end, '.') || n == 3 && is(data, end, ',') && is(data, end+4, ' ') {
			if n > 9 {
				return
			}
			fraction, _ := AppendDigits(0, data, end+1)
			for range 9 - n {
				fraction *= 10
			}
			end, value = end+1+n, value+fraction
		}
	} else {
		return
	}
	*t = Token{Start: t.Start, End: end, Kind: Integer, Timestamp: true, Mantissa: value, Value: float64(value)}
}

// fits reads the three numbers at data[at], if they are laid out as in a pattern whose zeros stand for digits.
func fits(data []byte, at int, pattern string) (parts [3]uint64, ok bool) {
	part := 0
	for i := range len(pattern) {
		switch {
		case pattern[i] == '0' && isDigit(data, at+i):
			parts[part] = parts[part]*10 + uint64(data[at+i]-'0')
		case pattern[i] != '0' && is(data, at+i, pattern[i]):
			part++
		default:
			return parts, false
		}
	}
	return parts, !isDigit(data, at+len(pattern))
}
