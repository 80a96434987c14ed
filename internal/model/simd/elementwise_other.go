//go:build !amd64 || purego

package simd

func gelu(x []float32) { geluGo(x) }

func softmax(x []float32, scale float32) { softmaxGo(x, scale) }

func addNorm(x, y, gain, bias []float32, epsilon float32) { addNormGo(x, y, gain, bias, epsilon) }
