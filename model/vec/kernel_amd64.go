package vec

import "golang.org/x/sys/cpu"

func native() []*Kernel {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	avx2 := Kernel{
		Name: "avx2",
		bits: bitsAVX2, uniforms: uniformsAVX2, normals: normalsAVX2,
		mul: mulAVX2, mulAdd: mulAddAVX2, sparseMulAdd: sparseMulAddAVX2,
		products: productsAVX2, addProducts: addProductsAVX2, subProducts: subProductsAVX2,
		centre: centreAVX2, comoments: comomentsAVX2,
		draw: drawAVX2, drawEven: drawEvenAVX2,
		affine: affineAVX2, gather: gatherAVX2, randomMaps: randomMapsAVX2, narrowMaps: narrowMapsAVX2,
		dots: dotsAVX2, addRows: addRowsAVX2, squaredNorms: squaredNormsAVX2,
		sparseDots: sparseDotsAVX2, addSparseRows: addSparseRowsAVX2,
		rankOnes: rankOnesAVX2, chainedRankOnes: chainedRankOnesAVX2, points: pointsAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ {
		return []*Kernel{&avx2}
	}
	avx512 := avx2 // the draws and lookups gain nothing from wider registers
	avx512.Name = "avx512"
	avx512.bits = bitsAVX512
	avx512.uniforms = uniformsAVX512
	avx512.normals = normalsAVX512
	avx512.mul = mulAVX512
	avx512.mulAdd = mulAddAVX512
	avx512.sparseMulAdd = sparseMulAddAVX512
	avx512.products = productsAVX512
	avx512.addProducts = addProductsAVX512
	avx512.subProducts = subProductsAVX512
	avx512.centre = centreAVX512
	avx512.comoments = comomentsAVX512
	avx512.dots = dotsAVX512
	avx512.addRows = addRowsAVX512
	avx512.squaredNorms = squaredNormsAVX512
	avx512.affine = affineAVX512
	avx512.rankOnes = rankOnesAVX512
	avx512.chainedRankOnes = chainedRankOnesAVX512
	return []*Kernel{&avx512, &avx2}
}
